// Count arithmetic. Sums saturate at 2^64-1 while they are merged, which keeps addition associative. A
// format's own, lower ceiling is applied once, when the result is written.
#pragma once

#include <limits>

#include "formats/common/integers.h"

namespace profuse {

inline constexpr u64 saturated = std::numeric_limits<u64>::max();

constexpr u64 saturating_add(u64 a, u64 b) {
  const u64 sum = a + b;
  return sum < a ? saturated : sum;
}

constexpr u64 saturating_multiply(u64 a, u64 b) {
  u64 product = 0;
  return __builtin_mul_overflow(a, b, &product) ? saturated : product;
}

constexpr void add_to(u64& sum, u64 count, u64 weight = 1) {
  sum = saturating_add(sum, saturating_multiply(count, weight));
}

constexpr u64 narrow(u128 wide) { return wide > saturated ? saturated : static_cast<u64>(wide); }

}  // namespace profuse
