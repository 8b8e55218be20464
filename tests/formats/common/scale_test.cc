#include "formats/common/scale.h"

#include <cmath>

#include "tests/support/check.h"

namespace profuse::testing {
namespace {

TEST_CASE("a weight is a decimal fraction of up to six significant digits") {
  for (const auto& [text, spelt] : {std::pair{"3", "3"},
                                    {"0.25", "0.25"},
                                    {".50", "0.5"},
                                    {"2.0", "2"},
                                    {"0.6666666666666666666666", "0.666667"},
                                    {"0.00000012345649", "0.000000123456"},
                                    {"1234567.5", "1234568"},
                                    {"18446744073709551615.9", "18446744073709551615"}}) {
    CHECK(spell(parse_weight(text).value_or(Weight{0})) == spelt);
  }
  CHECK(parse_weight("0.75") == Weight{3, 4});
  for (const char* text : {"", ".", "0", "0.0", "-1", "1e3", "1.2.3", "0x2", "0.0000000000000000001"})
    CHECK(!parse_weight(text));
}

TEST_CASE("scaling rounds to the nearest, but neither to zero nor from saturation") {
  constexpr Scale quarter{1, 4};
  CHECK(std::vector{quarter(0), quarter(1), quarter(9), quarter(10), quarter(saturated - 3)} ==
        std::vector<u64>{0, 1, 2, 3, saturated / 4});
  CHECK(quarter(saturated) == saturated);
  CHECK(Scale{3, 2}(saturated - 1) == saturated);
}

TEST_CASE("rounding down keeps parts within their sum, and forgives the error of a fixed-point weight") {
  constexpr Scale most{3, 4};
  CHECK(std::vector{most.rounded_down(4004), most.rounded_down(2002), most.rounded_down(1),
                    most.rounded_down(0)} == std::vector<u64>{3003, 1501, 1, 0});
  CHECK(most.rounded_down(saturated) == saturated);
  CHECK(Scale{1, 1U << 20U}.rounded_down((u64{7} << 20U) - 3) == 7);
}

TEST_CASE("a day's weight is the power of two, to the last place") {
  for (const u64 half_life : {1, 7, 36, 720}) {
    for (u64 age = 0; age < 400; ++age) {
      const double exact = std::exp2(40 - static_cast<double>(age) / static_cast<double>(half_life));
      REQUIRE(std::abs(static_cast<double>(decayed_weight(age, half_life)) - std::max(exact, 1.0)) < 0.501);
    }
  }
}

}  // namespace
}  // namespace profuse::testing
