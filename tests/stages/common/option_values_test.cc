#include "stages/common/option_values.h"

#include "tests/support/check.h"

namespace profuse::testing {
namespace {

TEST_CASE("a choice is found by name, and a wrong one is told the names") {
  const auto choose = [](std::string_view text) {
    return parse_choice<int>(text, {{"keep", 7}, {"fold", 9}});
  };
  CHECK(choose("fold") == 9);
  const std::string error = error_of([&] { choose("drop"); });
  for (const char* name : {"drop", "keep", "fold"}) CHECK(error == Has(name));
}

TEST_CASE("a period is in days unless it has another unit") {
  for (const char* text : {"14", "14d", "14D", "14days", "2w", "336h"}) CHECK(parse_days(text).count() == 14);
  CHECK(parse_period("36h").count() == 36);
  CHECK(error_of([] { parse_days("36h"); }) == Has("not a whole number of days"));
  for (const char* text : {"0d", "d", "-1d", "1.5d", "1m", "9999999w"})
    CHECK(error_of([&] { parse_period(text); }) == Has("not a period such as 7d"));
}

}  // namespace
}  // namespace profuse::testing
