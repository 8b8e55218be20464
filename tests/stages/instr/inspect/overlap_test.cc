#include "stages/instr/inspect/overlap.h"

#include "tests/support/check.h"

namespace profuse::testing {
namespace {

Inspection described(const std::string& records) {
  return describe_file(":ir\n" + records).report.inspection;
}

TEST_CASE("each record of the test profile overlaps, is mismatched or is new") {
  const Inspection base = described("f\n1\n2\n30\n10\nchanged\n1\n1\n40\ngone\n1\n1\n20\n");
  const Inspection test = described("f\n1\n2\n2\n4\nchanged\n2\n1\n3\nnew\n1\n1\n1\n");
  const instr::Overlap found = instr::overlap(*base.described_as<instr::Description>(),
                                              *test.described_as<instr::Description>(), {.function = "f"});
  CHECK(std::array{found.overlapping, found.mismatched, found.only_in_test} == std::array<u64, 3>{1, 1, 1});
  CHECK(found.kinds[0].shared == doctest::Approx(0.2 + 0.1));
  CHECK(found.kinds[0].mismatched == doctest::Approx(0.3));
  CHECK(found.kinds[0].only_in_test == doctest::Approx(0.1));
  REQUIRE(found.functions.size() == 1);
  CHECK(found.functions[0].kinds[0].shared == doctest::Approx(1.0 / 3 + 0.25));
}

}  // namespace
}  // namespace profuse::testing
