#include "formats/lcov/count.h"

#include "formats/lcov/section.h"
#include "tests/support/check.h"

namespace profuse::testing {
namespace {

TEST_CASE("a count is rounded up, and brought into the range that Bazel reads") {
  using enum lcov::Count::Range;
  const auto is_read_as = [](std::string_view text, u64 value, lcov::Count::Range range) {
    const std::optional<lcov::Count> count = lcov::read_count(text);
    return count && count->value == value && count->range == range;
  };
  CHECK(is_read_as("007", 7, within));
  CHECK(is_read_as("2.5", 3, within));
  CHECK(is_read_as("1.5e+3", 1500, within));
  CHECK(is_read_as("1e-999", 1, within));
  CHECK(is_read_as("0.0", 0, within));
  CHECK(is_read_as("9223372036854775807", lcov::max_count, within));
  for (const char* text : {"-3", "-0.5", "-1e999", "-1e-999", "-99999999999999999999"})
    CHECK(is_read_as(text, 0, negative));
  for (const char* text :
       {"9223372036854775808", "18446744073709551151", "99999999999999999999", "1.8e+19", "1e999"})
    CHECK(is_read_as(text, saturated, too_large));
  for (const char* text : {"", "-", "NaN", "nan", "inf", "undefined", "1e", "1 ", "0x10", "1-2", "."})
    CHECK_MESSAGE(!lcov::read_count(text), text);
}

}  // namespace
}  // namespace profuse::testing
