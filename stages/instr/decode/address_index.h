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
    u64 reach = 0;  // its last address; in a list, the furthest of it and those before it
    u32 entry = 0;
  };

  RangeList() = default;
  explicit RangeList(std::vector<Range> ranges);
  // Takes those of `entries` that have an address.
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

// The addresses that one run of an image had, sorted once and then used for every other run.
struct AddressIndex {
  AddressIndex() = default;
  explicit AddressIndex(const AddressTable& table);

  [[nodiscard]] size_t memory() const { return ranges.memory() + addresses.size() * sizeof(u64); }

  std::vector<u64> addresses;  // in table order
  RangeList ranges;
};

// Looks up the addresses of another run. Nearly all of them have moved by one `slide`; the rest, such as
// inline functions that the loader bound to another library's copy, are sorted on the spot.
class AddressLookup {
 public:
  AddressLookup(const AddressIndex& index, const AddressTable& table, u64 slide);

  // Where the linker folded several functions into one, the smallest of their name hashes.
  [[nodiscard]] std::optional<u64> name_hash_at(u64 address) const;

  // Appends a few ranges, labelled `label`, outside which nothing is found.
  void cover(u32 label, std::vector<RangeList::Range>& ranges) const;

 private:
  const AddressIndex* index_;
  AddressTable table_;
  u64 slide_;
  RangeList outliers_;
};

}  // namespace profuse::instr
