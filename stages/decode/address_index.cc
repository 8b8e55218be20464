#include "stages/decode/address_index.h"

#include <algorithm>
#include <numeric>

namespace profuse::instr {
namespace {

// An entry's address, or 0 if it has none that a range can start at.
u64 usable_address(const AddressTable& table, size_t entry) {
  const u64 address = table.address(entry);
  return address + table.size(entry) > address ? address : 0;
}

}  // namespace

RangeList::RangeList(const AddressTable& table, const std::vector<u32>& entries) {
  for (const u32 entry : entries) {
    const u64 start = usable_address(table, entry);
    if (start != 0) ranges_.push_back({start, start + table.size(entry) - 1, entry});
  }
  std::ranges::sort(ranges_, {}, &Range::start);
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
  std::vector<u32> strays;
  for (size_t entry = 0; entry < index.addresses.size(); ++entry) {
    const u64 before = index.addresses[entry];
    const u64 expected = before == 0 ? 0 : before + slide;
    if (table.address(entry) != expected) strays.push_back(static_cast<u32>(entry));
  }
  strays_ = RangeList(table, strays);
}

std::optional<u64> AddressLookup::name_hash_at(u64 address) const {
  std::optional<u64> smallest;
  const auto consider = [&](u32 entry) {
    const u64 start = usable_address(table_, entry);
    if (start == 0 || address - start >= table_.size(entry)) return;
    smallest = std::min(smallest.value_or(saturated), table_.name_hash(entry));
  };
  index_->ranges.search(address - slide_, consider);
  strays_.search(address, consider);
  return smallest;
}

}  // namespace profuse::instr
