#include "tests/support/check.h"
#include "tests/support/random.h"

namespace profuse::testing {
namespace {

using std::chrono::days;

std::string branch(u64 count) { return fmt::format("1 f 0 1 g 0 0 {}\n", count); }

MergeOptions with_half_life(u64 length) {
  MergeOptions options;
  options.ageing.half_life = days(length);
  return options;
}

TEST_CASE("aged counts are rounded once, not for each day") {
  std::vector<Weighted> files;
  files.reserve(30);
  for (u64 day = 0; day < 30; ++day) files.emplace_back(on_day(day, branch(1)));
  CHECK(merge_files(files, with_half_life(1)).output == branch(2));
  CHECK(merge_files(files, with_half_life(7)).output == branch(10));
}

TEST_CASE("a count that has faded stays above zero") {
  CHECK(merge_files({on_day(0, branch(5)), on_day(900, "1 h 0 1 g 0 0 8\n")}, with_half_life(1)).output ==
        branch(1) + "1 h 0 1 g 0 0 8\n");
}

TEST_CASE("a huge count on a later day takes the bits of the fraction, and nothing overflows") {
  constexpr u64 huge = u64{3} << 61U;
  const Outcome outcome = merge_files({on_day(0, branch(1000)), on_day(1, branch(huge))}, with_half_life(1));
  CHECK(outcome.output == branch(huge + 500));
  CHECK(outcome.said.empty());
}

TEST_CASE("ageing gives the same bytes for any order, thread count, budget and tree of partial merges") {
  Random random(1);
  std::vector<Weighted> files;
  for (int i = 0; i < 12; ++i) {
    const std::string profile =
        fmt::format(":ir\nf{}\n7\n2\n{}\n{}\n", random() % 3, random() % 99, random() % 9);
    files.emplace_back(i % 4 == 0 ? profile : on_day(random() % 5, profile), 1 + random() % 3);
  }
  MergeOptions options = with_half_life(3);
  options.ageing.window = days(4);
  const std::string flat = merge_files(files, options).output;
  REQUIRE(flat != merge_files(files).output);
  MergeOptions partial;
  partial.product = Product::partial;
  for (unsigned round = 1; round <= 6; ++round) {
    std::ranges::shuffle(files, random);
    options.threads = round;
    options.budgets.local_sums = round % 2 == 0 ? 0 : Budgets().local_sums;
    const auto middle = files.begin() + round;
    CHECK(merge_files({merge_files({files.begin(), middle}, partial).output,
                       merge_files({middle, files.end()}, partial).output},
                      options)
              .output == flat);
  }
}

}  // namespace
}  // namespace profuse::testing
