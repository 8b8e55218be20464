#include "stages/instr/decode/address_index.h"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <span>

#include "stages/common/parallel.h"
#include "stages/common/parallel_sort.h"

namespace profuse::instr {
namespace {

// Returns an entry's address, or 0 if it has none or its range is empty or wraps around.
u64 usable_address(const AddressTable& table, size_t entry) {
  const u64 address = table.address(entry);
  return address + table.size(entry) > address ? address : 0;
}

std::vector<RangeList::Range> ranges_of(const AddressTable& table, const std::vector<u32>& entries) {
  std::vector<RangeList::Range> ranges;
  for (const u32 entry : entries) {
    const u64 start = usable_address(table, entry);
    if (start != 0) ranges.push_back({start, start + table.size(entry) - 1, entry});
  }
  return ranges;
}

// Returns the first entry from `entry` on that has not moved by `slide`. This is a separate loop with no
// stores, so that the table's format is tested once and not for each entry.
size_t next_outlier(std::span<const u64> before, const AddressTable& table, u64 slide, size_t entry) {
  while (entry < before.size() && table.address(entry) == before[entry] + (before[entry] == 0 ? 0 : slide))
    ++entry;
  return entry;
}

}  // namespace

RangeList::RangeList(const AddressTable& table, const std::vector<u32>& entries)
    : RangeList(ranges_of(table, entries)) {}

RangeList::RangeList(std::vector<Range> ranges) : ranges_(std::move(ranges)) {
  if (!std::ranges::is_sorted(ranges_, {}, &Range::start))
    parallel_sort(ranges_, [](const Range& a, const Range& b) { return a.start < b.start; });
  for (size_t i = 1; i < ranges_.size(); ++i)
    ranges_[i].reach = std::max(ranges_[i].reach, ranges_[i - 1].reach);
}

size_t RangeList::count_up_to(u64 address) const {
  return static_cast<size_t>(std::ranges::upper_bound(ranges_, address, {}, &Range::start) - ranges_.begin());
}

AddressIndex::AddressIndex(const AddressTable& table) : addresses(table.count()) {
  for (size_t entry = 0; entry < addresses.size(); ++entry) addresses[entry] = usable_address(table, entry);
  std::vector<u32> all(addresses.size());
  std::iota(all.begin(), all.end(), 0);
  ranges = RangeList(table, all);
}

AddressLookup::AddressLookup(const AddressIndex& index, const AddressTable& table, u64 slide)
    : index_(&index), table_(table), slide_(slide) {
  std::vector<u32> outliers;
  std::mutex mutex;
  for_each_stretch(table.bytes().size(), table.stride(), [&](size_t first, size_t size) {
    const std::span<const u64> before = std::span(index.addresses).first((first + size) / table.stride());
    std::vector<u32> found;
    for (size_t entry = first / table.stride();
         (entry = next_outlier(before, table, slide, entry)) < before.size(); ++entry)
      found.push_back(static_cast<u32>(entry));
    const std::scoped_lock lock(mutex);
    outliers.insert(outliers.end(), found.begin(), found.end());
  });
  outliers_ = RangeList(table, outliers);
}

std::optional<u64> AddressLookup::name_hash_at(u64 address) const {
  std::optional<u64> smallest;
  const auto consider = [&](u32 entry) {
    const u64 start = usable_address(table_, entry);
    if (start == 0 || address - start >= table_.size(entry)) return;
    smallest = std::min(smallest.value_or(saturated), table_.name_hash(entry));
  };
  index_->ranges.search(address - slide_, consider);
  outliers_.search(address, consider);
  return smallest;
}

void AddressLookup::cover(u32 label, std::vector<RangeList::Range>& ranges) const {
  if (const auto& sorted = index_->ranges.ranges(); !sorted.empty()) {
    const RangeList::Range moved{sorted.front().start + slide_, sorted.back().reach + slide_, label};
    ranges.push_back(moved.start <= moved.reach ? moved : RangeList::Range{0, saturated, label});
  }
  if (const auto& sorted = outliers_.ranges(); !sorted.empty()) {
    ranges.push_back({sorted.front().start, sorted.back().reach, label});
  }
}

}  // namespace profuse::instr
