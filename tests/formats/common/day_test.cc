#include "formats/common/day.h"

#include "tests/support/check.h"

namespace profuse::testing {
namespace {

TEST_CASE("a day may be spelt in any way that has the year first") {
  for (const char* text : {"2028-02-09", "2028-2-9", "2028/02/09", "2028.02.09", "20280209", " 2028-02-09\r"})
    CHECK(spell(parse_day(text).value_or(first_day)) == "2028-02-09");
  for (const char* text : {"09/02/2028", "28-02-09", "2027-02-29", "2028-13-01", "2028-02", "2028-02/09",
                           "1969-12-31", "202802090", "2028-02-09T10", "tomorrow"})
    CHECK(!parse_day(text));
}

}  // namespace
}  // namespace profuse::testing
