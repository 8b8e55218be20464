// Weights that need not be whole numbers. All arithmetic is in integers, so every machine gets the same
// counts.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "formats/common/counts.h"

namespace profuse {

// An input's weight, as a fraction in its lowest terms.
struct Weight {
  friend bool operator==(const Weight&, const Weight&) = default;

  u64 numerator = 1;
  u64 denominator = 1;  // it divides a power of ten
};

// Parses a whole number or a decimal fraction, which is rounded to six significant digits but loses none
// before the point. Returns nothing unless the result is above zero.
std::optional<Weight> parse_weight(std::string_view text);

// The shortest text that parse_weight takes back.
std::string spell(Weight weight);

// A factor by which sums are multiplied.
struct Scale {
  // Rounds to the nearest. A count above zero stays above zero, and a saturated one stays saturated.
  [[nodiscard]] constexpr u64 operator()(u64 count) const {
    if (count == 0 || count == saturated) return count;
    const u128 product = u128{count} * numerator;
    const u128 quotient = product / denominator;
    const u128 remainder = product - quotient * denominator;
    return std::max<u64>(narrow(quotient + (remainder >= denominator - remainder ? 1 : 0)), 1);
  }

  // The same, but it rounds down, so that counts never add up to more than their scaled sum does. A result
  // that is within a thousandth of the next whole number owes that to fixed-point weights, and gets it.
  [[nodiscard]] constexpr u64 rounded_down(u64 count) const {
    if (count == 0 || count == saturated) return count;
    const u128 product = u128{count} * numerator;
    const bool is_nearly_whole = denominator - product % denominator <= denominator / 1024;
    return std::max<u64>(narrow(product / denominator + (is_nearly_whole ? 1 : 0)), 1);
  }

  // Whether the scaled count is more than that thousandth from a whole number above zero.
  [[nodiscard]] constexpr bool makes_fraction_of(u64 count) const {
    if (count == 0 || count == saturated) return false;
    const u128 product = u128{count} * numerator;
    const u128 remainder = product % denominator;
    return denominator - remainder > denominator / 1024 &&
           (remainder > denominator / 1024 || product < denominator);
  }

  u64 numerator = 1;
  u128 denominator = 1;
};

// A day's weight is a fixed-point number, in which this stands for 1.
inline constexpr u64 full_weight = u64{1} << 40U;

// Returns the weight 2^(-age / half_life), but at least the smallest above zero.
u64 decayed_weight(u64 age, u64 half_life);

}  // namespace profuse
