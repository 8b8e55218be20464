// Compares counts of two profiles by their shares of the two totals.
#pragma once

#include <algorithm>

#include "formats/common/integers.h"

namespace profuse {

// Shares are kept as integers over a common denominator, so that their sum does not depend on the order. A
// count's share of a total of 0 is 0.
class Shares {
 public:
  Shares(u64 old_total, u64 new_total)
      : old_total_(std::max<u64>(old_total, 1)), new_total_(std::max<u64>(new_total, 1)) {}

  [[nodiscard]] u128 of_old(u64 count) const { return u128{count} * new_total_; }
  [[nodiscard]] u128 of_new(u64 count) const { return u128{count} * old_total_; }
  // The overlap of two profiles is the sum of this over their counts.
  [[nodiscard]] u128 in_common(u64 old_count, u64 new_count) const {
    return std::min(of_old(old_count), of_new(new_count));
  }

  // The result is at most 1, which it could pass only if a total has saturated.
  [[nodiscard]] double as_fraction(u128 share) const {
    return std::min(1.0, static_cast<double>(share) / static_cast<double>(of_old(old_total_)));
  }
  // From -1 to 1.
  [[nodiscard]] double change(u64 old_count, u64 new_count) const {
    const u128 common = in_common(old_count, new_count);
    return as_fraction(of_new(new_count) - common) - as_fraction(of_old(old_count) - common);
  }

 private:
  u64 old_total_;
  u64 new_total_;
};

inline void add_share(u128& sum, u128 share) {
  if (__builtin_add_overflow(sum, share, &sum)) sum = ~u128{0};
}

}  // namespace profuse
