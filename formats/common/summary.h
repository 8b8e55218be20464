// The percentile summary from which LLVM and GCC take their thresholds for hot and cold code.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "formats/common/integers.h"

namespace profuse {

inline constexpr u32 million = 1'000'000;

// The `counts` largest counts, none below `least`, make up `per_million` millionths of the total.
struct Cutoff {
  u32 per_million = 0;
  u64 least = 0;
  u64 counts = 0;

  friend bool operator==(const Cutoff&, const Cutoff&) = default;
};

using Cutoffs = std::array<Cutoff, 16>;

inline constexpr std::array<u32, std::tuple_size_v<Cutoffs>> stored_shares = {
    10'000,  100'000, 200'000, 300'000, 400'000, 500'000, 600'000, 700'000,
    800'000, 900'000, 950'000, 990'000, 999'000, 999'900, 999'990, 999'999};

// The counts of a profile, in no order.
class CountList {
 public:
  void add(u64 count) {
    ++size_;
    if (count != 0) nonzero_.push_back(count);
  }
  void add_zeros(u64 count) { size_ += count; }
  void add(const CountList& other);

  [[nodiscard]] u64 size() const { return size_; }
  [[nodiscard]] u64 largest() const;
  [[nodiscard]] u128 total() const;
  [[nodiscard]] Cutoffs cutoffs() const;
  // The shares must be in rising order, and at most a million.
  [[nodiscard]] std::vector<Cutoff> cutoffs(std::span<const u32> shares) const;

 private:
  u64 size_ = 0;
  std::vector<u64> nonzero_;
};

}  // namespace profuse
