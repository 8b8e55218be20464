#include "formats/common/summary.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "formats/common/grouping.h"

namespace profuse {
namespace {

// Counts are sorted into classes by their bit width and leading bits, so a higher class holds larger counts.
constexpr unsigned leading_bits = 6;
constexpr size_t classes = 65U << leading_bits;

size_t class_of(u64 count) {
  const int zeros = std::countl_zero(count);
  return size_t{64U - zeros} << leading_bits | count << zeros >> (64 - leading_bits);
}

u128 sum_of(std::span<const u64> counts) { return std::accumulate(counts.begin(), counts.end(), u128{0}); }

}  // namespace

void CountList::add(const CountList& other) {
  size_ += other.size_;
  nonzero_.insert(nonzero_.end(), other.nonzero_.begin(), other.nonzero_.end());
}

u64 CountList::largest() const { return nonzero_.empty() ? 0 : std::ranges::max(nonzero_); }

u128 CountList::total() const { return sum_of(nonzero_); }

Cutoffs CountList::cutoffs() const {
  Cutoffs stored;
  std::ranges::copy(cutoffs(stored_shares), stored.begin());
  return stored;
}

// Walks the classes from the largest counts down, and sorts only the classes in which a cutoff falls.
std::vector<Cutoff> CountList::cutoffs(std::span<const u32> shares) const {
  const Grouping by_class(nonzero_.size(), classes, [&](size_t i) { return class_of(nonzero_[i]); });
  const u128 whole = total();
  std::vector<Cutoff> cutoffs(shares.size());
  size_t next = 0;
  u128 sum = 0;
  u64 taken = 0;
  const auto reaches_next = [&](u128 part) {
    return next < shares.size() && part >= whole * shares[next] / million;
  };
  const auto take = [&](std::span<const u64> run) {
    sum += sum_of(run);
    taken += run.size();
    for (; reaches_next(sum); ++next) cutoffs[next] = {shares[next], run.empty() ? 0 : run.back(), taken};
  };
  take({});
  std::vector<u64> counts;
  for (size_t rank = classes; rank > 0 && next < shares.size(); --rank) {
    counts.clear();
    for (const u32 i : by_class[rank - 1]) counts.push_back(nonzero_[i]);
    if (reaches_next(sum + sum_of(counts))) {
      std::ranges::sort(counts, std::greater<>());
      for_each_run(std::span(counts), std::equal_to<>(), take);
    } else {
      take(counts);
    }
  }
  return cutoffs;
}

}  // namespace profuse
