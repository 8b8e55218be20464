// A raw image's function and vtable records, checked against its sections.
#pragma once

#include <vector>

#include "formats/instr/raw_image.h"

namespace profuse::instr {

struct RawFunction {
  u64 name_hash = 0;
  u64 hash = 0;
  u64 counter_offset = 0;  // in bytes, past any timestamp
  u64 bitmap_offset = 0;
  u32 counters = 0;  // not counting a timestamp
  u32 bitmap_size = 0;
  u32 record = 0;  // its first record's index
  SiteCounts sites{};
};

// The function that one block of the value data belongs to.
struct ValueBlockOwner {
  u32 function = 0;
  // The index of that function's first block. It is this block, unless the record repeats an earlier one.
  u32 first_block = 0;
};

struct RawRecords {
  // A weak function defined in two objects leaves two records that point at one set of counters. It is one
  // function here, so that its counts are added once.
  std::vector<RawFunction> functions;
  std::vector<ValueBlockOwner> value_blocks;
};

RawRecords read_raw_records(const RawImage& image);

// A view of function or vtable records as a table that maps ranges of run-time addresses to name hashes.
class AddressTable {
 public:
  static AddressTable of_functions(const RawImage& image);
  static AddressTable of_vtables(const RawImage& image);

  [[nodiscard]] size_t count() const { return bytes_.size() / stride_; }
  [[nodiscard]] u64 name_hash(size_t i) const { return load<u64>(entry(i), format_->order); }
  // Returns 0 if the compiler did not record the address.
  [[nodiscard]] u64 address(size_t i) const { return format_->pointer(entry(i) + address_field_); }
  // A function's range is one byte, because a call lands on its start. A vtable pointer can point anywhere
  // into its table.
  [[nodiscard]] u64 size(size_t i) const {
    return sized_ ? load<u32>(entry(i) + address_field_ + format_->pointer_size, format_->order) : 1;
  }

  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  [[nodiscard]] u32 stride() const { return stride_; }
  [[nodiscard]] u32 address_field() const { return address_field_; }

 private:
  AddressTable(const RawFormat& format, std::string_view bytes, u32 stride, u32 address_field, bool sized)
      : format_(&format), bytes_(bytes), stride_(stride), address_field_(address_field), sized_(sized) {}

  [[nodiscard]] const char* entry(size_t i) const { return bytes_.data() + i * stride_; }

  const RawFormat* format_;
  std::string_view bytes_;
  u32 stride_;
  u32 address_field_;
  bool sized_;
};

}  // namespace profuse::instr
