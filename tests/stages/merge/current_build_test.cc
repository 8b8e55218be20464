#include "stages/merge/current_build.h"

#include "tests/support/check.h"

namespace profuse::testing {
namespace {

TEST_CASE("the current build rules out other versions, and absent functions only where absence is evidence") {
  CurrentBuild build;
  build.add({1, 10});
  build.add({2, 0});
  CHECK(build.may_have({1, 10}));
  CHECK(!build.may_have({1, 11}));
  CHECK(build.may_have({1, 0}));
  CHECK(build.may_have({2, 20}));
  CHECK(build.may_have({3, 30, Absence::not_seen}));
  CHECK(!build.may_have({3, 30, Absence::not_built}));
  CHECK(!build.may_have({3, 30, Absence::unusable}));
  CHECK(!build.judges({.part = 1}));
}

// `days` has + where the function is listed, and x where another version of it is. On a day with /
// a quarter of the files list it, and on one with ? the two versions are in one build. Day N weighs 4N.
u64 scaled(std::string_view days, Absence absence) {
  FunctionHistory history;
  const FunctionId function{1, 10, absence};
  for (u64 number = 1; const char day : days) {
    if (day == 'x' || day == '/' || day == '?') history.add_stale({1, 11, absence});
    if (day != '?') history.end_build(3);
    if (day == '+' || day == '/' || day == '?') history.add_current(function);
    history.end_build(1);
    history.end_day(4 * number++);
  }
  return history.scale_of(function)(252);
}

TEST_CASE("a function is scaled by the weight of the days on which it existed") {
  CHECK(scaled("++++", Absence::not_built) == 252);
  CHECK(scaled(".+.+", Absence::not_built) == 252 * 10 / 6);
  CHECK(scaled(".+.+", Absence::not_seen) == 252 * 10 / 9);
  CHECK(scaled(".+x+", Absence::not_seen) == 252 * 10 / 6);
  CHECK(scaled("xxx/", Absence::not_built) == 252 * 10);
  CHECK(scaled("xxx?", Absence::not_built) == 252 * 10 / 4);
  CHECK(scaled("....", Absence::not_built) == 252);
}

}  // namespace
}  // namespace profuse::testing
