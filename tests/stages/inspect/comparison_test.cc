#include "stages/inspect/comparison.h"

#include "tests/support/check.h"

namespace profuse::testing {
namespace {

Inspection ranked(std::initializer_list<std::pair<const char*, u64>> functions) {
  Inspection inspection{"counts"};
  for (const auto& [name, count] : functions)
    inspection.functions.emplace_back(FunctionDigest{name})
        .add(0, count, {.function = "", .wants_counts = true});
  rank_functions(inspection);
  return inspection;
}

TEST_CASE("a comparison is of shares, after functions of one name are added up") {
  const Inspection before = ranked({{"up", 10}, {"down", 30}, {"gone", 30}, {"down", 30}, {"new", 0}});
  const Inspection after = ranked({{"up", 500}, {"down", 400}, {"new", 100}});
  CHECK(before.functions.front().name == "down");
  const Comparison comparison = compare(before, after);
  CHECK(comparison.overlap == doctest::Approx(0.1 + 0.4));
  const auto only = [](const std::vector<Change>& changes) {
    REQUIRE(changes.size() == 1);
    return fmt::format("{} {:+.1f}", changes.front().name, changes.front().share_change);
  };
  CHECK(only(comparison.gained) == "up +0.4");
  CHECK(only(comparison.lost) == "down -0.2");
  CHECK(only(comparison.appeared) == "new +0.1");
  CHECK(only(comparison.vanished) == "gone -0.3");
}

}  // namespace
}  // namespace profuse::testing
