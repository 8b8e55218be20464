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

// `days` has + where the function is listed, and x where another version of it is. Day N weighs N.
u64 scaled(std::string_view days, Absence absence) {
  FunctionHistory history;
  const FunctionId function{1, 10, absence};
  for (u64 weight = 1; const char day : days) {
    history.start_day(weight++);
    if (day == 'x') history.add_stale({1, 11, absence});
    for (int twice = 0; day == '+' && twice < 2; ++twice) history.add_current(function);
  }
  return history.scale_of(function)(252);
}

TEST_CASE("a function is scaled by the weight of the days on which it existed") {
  CHECK(scaled("++++", Absence::not_built) == 252);
  CHECK(scaled(".+.+", Absence::not_built) == 252 * 10 / 6);
  CHECK(scaled(".+.+", Absence::not_seen) == 252 * 10 / 9);
  CHECK(scaled(".+x+", Absence::not_seen) == 252 * 10 / 6);
  CHECK(scaled("....", Absence::not_built) == 252);
}

}  // namespace
}  // namespace profuse::testing
