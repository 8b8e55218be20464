#include "tests/support/determinism.h"
#include "tests/support/gcda_builder.h"

namespace profuse::testing {
namespace {

std::string build_with(u32 cfg_checksum, u32 stamp, u32 runs, i64 count) {
  return GcdaBuilder("B22*", stamp).summary(runs, 0).function(1, cfg_checksum).record(0, {count}).end();
}

MergeOptions outvoting() {
  MergeOptions options = for_gcda();
  options.failure_policy.mode = FailureMode::all;
  return options;
}

TEST_CASE("another stamp alone is a warning, and the largest is kept") {
  const Outcome outcome = merge_files({build_with(1, 9, 1, 1), build_with(1, 5, 1, 2)}, for_gcda());
  CHECK(outcome.output == build_with(1, 9, 2, 3));
  CHECK(outcome.said == Has("largest stamp, 0x00000009"));
}

TEST_CASE("a conflict says how the shapes differ") {
  const auto said = [](const std::string& other) {
    const Outcome outcome = merge_files({gcda_of("B22*", 0, {1}), other}, for_gcda());
    CHECK(outcome.output.empty());
    return outcome.said;
  };
  CHECK(said(gcda_of("B23*", 0, {1})) == Has("the first has the version B22* and the second B23*"));
  CHECK(said(gcda_of("B22*", 0, {1, 2})) == Has("the function with the ident 1 has changed"));
  CHECK(said(build_with(4, 7, 1, 1)) == Has("the function with the ident 1 has changed"));
  CHECK(said(gcda_of("B22*", 1, {1})) == Has("the first counts arcs, and the second interval"));
  CHECK(said(GcdaBuilder().summary().end()) == Has("the first has 1 function and the second 0"));
  CHECK(said(gcda_of("B22*", 0, {1}).replace(12, 1, "x")) == Has("their checksums differ"));
}

TEST_CASE("the shape with the most runs wins, then the larger stamp, then the smaller shape") {
  CHECK(check_always_the_same({build_with(1, 9, 1, 10), build_with(2, 5, 1, 1), build_with(2, 5, 1, 1)},
                              outvoting()) == build_with(2, 5, 2, 2));
  CHECK(check_always_the_same({build_with(1, 5, 1, 10), build_with(2, 9, 1, 1)}, outvoting()) ==
        build_with(2, 9, 1, 1));
  CHECK(check_always_the_same({build_with(1, 5, 1, 10), build_with(2, 5, 1, 1)}, outvoting()) ==
        build_with(1, 5, 1, 10));
}

TEST_CASE("a real function fills a placeholder") {
  const std::string first =
      GcdaBuilder().summary().function(1).record(0, {5}).placeholder().placeholder().end();
  const std::string second =
      GcdaBuilder().summary().placeholder().function(2).record(0, {6, 7}).placeholder().end();
  const std::string none = GcdaBuilder().summary().placeholder().placeholder().placeholder().end();
  CHECK(check_always_the_same({first, second, none, second}, for_gcda()) == GcdaBuilder()
                                                                                .summary(4, 4)
                                                                                .function(1)
                                                                                .record(0, {5})
                                                                                .function(2)
                                                                                .record(0, {12, 14})
                                                                                .placeholder()
                                                                                .end());
}

}  // namespace
}  // namespace profuse::testing
