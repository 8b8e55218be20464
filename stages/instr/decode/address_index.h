// Turns the run-time addresses in value profiles back into name hashes.
#pragma once

#include <optional>
#include <vector>

#include "formats/instr/raw_records.h"

namespace profuse::instr {

// Address ranges, sorted for search.
class RangeList {
 public:
  struct Range {
    u64 start = 0;
    // The last address. RangeList raises it to the highest last address of this range and all earlier ones.
    u64 reach = 0;
    u32 entry = 0;
  };

  RangeList() = default;
  explicit RangeList(std::vector<Range> ranges);
  // Holds the ranges of those `entries` of the table that have an address.
  RangeList(const AddressTable& table, const std::vector<u32>& entries);

  // Calls visit(entry) for every range that holds `address`, and perhaps for some that do not.
  template <class Visit>
  void search(u64 address, const Visit& visit) const {
    for (size_t i = count_up_to(address); i > 0 && ranges_[i - 1].reach >= address; --i) {
      visit(ranges_[i - 1].entry);
    }
  }

  [[nodiscard]] const std::vector<Range>& ranges() const { return ranges_; }
  [[nodiscard]] size_t memory() const { return ranges_.size() * sizeof(Range); }

 private:
  [[nodiscard]] size_t count_up_to(u64 address) const;

  std::vector<Range> ranges_;
};

// The addresses from one run of an image. They are sorted once, and then used to look up those of every run.
struct AddressIndex {
  AddressIndex() = default;
  explicit AddressIndex(const AddressTable& table);

  [[nodiscard]] size_t memory() const { return ranges.memory() + addresses.size() * sizeof(u64); }

  std::vector<u64> addresses;  // in table order
  RangeList ranges;
};

// Looks up addresses in one run, using the index made from another. Nearly all addresses have moved by the
// same `slide`. The rest, such as inline functions that the loader bound to another library's copy, are
// sorted separately for this run.
class AddressLookup {
 public:
  AddressLookup(const AddressIndex& index, const AddressTable& table, u64 slide);

  // Returns the name hash at `address`. If the linker folded several functions there, it returns the
  // smallest.
  [[nodiscard]] std::optional<u64> name_hash_at(u64 address) const;

  // Appends at most two ranges, with `label` as their entry, that cover every address this lookup can
  // resolve.
  void cover(u32 label, std::vector<RangeList::Range>& ranges) const;

 private:
  const AddressIndex* index_;
  AddressTable table_;
  u64 slide_;
  RangeList outliers_;
};

}  // namespace profuse::instr
