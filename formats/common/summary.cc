#include "formats/common/summary.h"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

namespace profuse {
namespace {

constexpr u32 million = 1'000'000;
constexpr std::array<u32, std::tuple_size_v<Cutoffs>> shares = {
    10'000,  100'000, 200'000, 300'000, 400'000, 500'000, 600'000, 700'000,
    800'000, 900'000, 950'000, 990'000, 999'000, 999'900, 999'990, 999'999};

}  // namespace

void CountHistogram::add(const CountHistogram& other) {
  for (const auto& [count, times] : other.occurrences_) occurrences_[count] += times;
}

u64 CountHistogram::size() const {
  u64 size = 0;
  for (const auto& [count, times] : occurrences_) size += times;
  return size;
}

u64 CountHistogram::largest() const {
  u64 largest = 0;
  for (const auto& [count, times] : occurrences_) largest = std::max(largest, count);
  return largest;
}

u128 CountHistogram::total() const {
  u128 total = 0;
  for (const auto& [count, times] : occurrences_) total += u128{count} * times;
  return total;
}

Cutoffs CountHistogram::cutoffs() const {
  std::vector<std::pair<u64, u64>> groups(occurrences_.begin(), occurrences_.end());
  std::sort(groups.begin(), groups.end(), std::greater<>());

  const u128 whole = total();
  auto next = groups.begin();
  u128 sum = 0;
  Cutoff reached;
  Cutoffs cutoffs;
  for (size_t i = 0; i < shares.size(); ++i) {
    reached.per_million = shares[i];
    for (const u128 goal = whole * shares[i] / million; sum < goal; ++next) {
      sum += u128{next->first} * next->second;
      reached.least = next->first;
      reached.counts += next->second;
    }
    cutoffs[i] = reached;
  }
  return cutoffs;
}

}  // namespace profuse
