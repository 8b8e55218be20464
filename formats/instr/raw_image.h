// Raw profiles (.profraw), which the compiler's runtime dumps when a process exits.
//
// A file is one image for each executable or shared library that dumped into it, with any number of zero
// bytes after each. An image has the byte order and pointer width of its magic, and nothing in it is aligned:
//
//   header            u64 fields: magic, version and flags, the sections' sizes, three address deltas
//   binary ids        (7+)  u64 length and the padded bytes, for each
//   function records        see RecordFields
//   counters                8 bytes each, or 1 under flag::byte_coverage
//   bitmap            (9+)  MC/DC bits
//   uniform counters  (11)  GPU code only
//   names                   see formats/common/name_section.h
//   vtable records    (10+) u64 name hash, pointer address, u32 size
//   vtable names      (10+)
//   value data              one block for each record that has value sites; see value_block.h
//
// The header does not give the size of the value data, so finding the next image takes reading the records.
//
//   version  LLVM      change
//   4        3.9 to 9
//   5        10 to 12  the sizes of the padding before and after the counters
//   7        13        binary ids
//   8        14 to 17  a record's counter pointer is relative to the record
//   9        18        bitmaps
//   10       19 to 22  vtables
//   11       23        uniform counters
#pragma once

#include <string_view>
#include <vector>

#include "formats/common/reader.h"
#include "formats/instr/profile.h"

namespace profuse::diag {
inline constexpr Diagnostic trailing_bytes{
    "trailing-bytes",
    "if the program saves a buffer from `__llvm_profile_write_buffer`, the fault is there: it must save only "
    "the size that `__llvm_profile_get_size_for_buffer` gives; if several processes write this file, put %p "
    "or %m in LLVM_PROFILE_FILE"};
}  // namespace profuse::diag

namespace profuse::instr {

// Byte offsets within a function record, which opens with a u64 name hash and a u64 function hash.
struct RecordFields {
  static constexpr u8 counter_pointer = 16;
  u8 uniform_pointer = 0;
  u8 bitmap_pointer = 0;  // 0 where the version has no bitmaps
  u8 function_pointer = 0;
  u8 values_pointer = 0;  // into the dead process's heap
  u8 counter_count = 0;
  u8 site_counts = 0;
  u8 site_kinds = 0;
  u8 bitmap_size = 0;
  u8 size = 0;

  friend bool operator==(const RecordFields&, const RecordFields&) = default;
};

struct RawFormat {
  RawFormat() = default;
  RawFormat(u32 raw_version, u64 raw_flags, std::endian byte_order, u8 pointer_bytes);

  [[nodiscard]] u32 counter_size() const { return (flags & flag::byte_coverage) != 0 ? 1 : 8; }
  [[nodiscard]] u32 vtable_record_size() const { return pointer_size == 8 ? 24 : 16; }

  [[nodiscard]] u64 pointer(const char* bytes) const {
    return pointer_size == 8 ? load<u64>(bytes, order) : load<u32>(bytes, order);
  }

  // Reads a difference of two pointers, which wraps at the pointer's width, as a signed number.
  [[nodiscard]] i64 distance(u64 difference) const {
    return pointer_size == 8 ? static_cast<i64>(difference) : static_cast<i32>(difference);
  }

  friend bool operator==(const RawFormat&, const RawFormat&) = default;

  u32 version = 0;
  u64 flags = 0;
  std::endian order = std::endian::little;
  u8 pointer_size = 8;
  RecordFields fields;
  bool is_correlated = false;  // its records come from the binary, and hold link-time addresses
};

// The sections of one image, as views into its file.
struct RawImage {
  [[nodiscard]] size_t record_count() const { return records.size() / format.fields.size; }
  [[nodiscard]] const char* record(size_t index) const { return records.data() + index * format.fields.size; }

  // Where a record says its counters and bitmap are, in bytes from the start of their sections. Unchecked.
  [[nodiscard]] i64 counter_offset(size_t index) const {
    const u64 relative = format.version >= 8 && !format.is_correlated ? index * format.fields.size : 0;
    return format.distance(format.pointer(record(index) + RecordFields::counter_pointer) - counters_delta +
                           relative);
  }
  [[nodiscard]] i64 bitmap_offset(size_t index) const {
    return format.distance(format.pointer(record(index) + format.fields.bitmap_pointer) - bitmap_delta +
                           (format.is_correlated ? 0 : index * format.fields.size));
  }
  // Returns the last `count` uniform counters of a record, which skips any timestamp. Throws an Error if they
  // lie outside their section.
  [[nodiscard]] const char* uniform_counters_of(size_t index, u64 count) const;

  [[nodiscard]] Reader reader(std::string_view section, const char* name) const {
    return Reader(file, format.order).within(section, name);
  }
  [[nodiscard]] Place place_of(const char* byte) const { return Reader(file).place_of(byte); }

  std::string_view file;
  const char* header = nullptr;
  RawFormat format;
  std::string_view binary_ids;
  std::string_view records;
  std::string_view counters;
  std::string_view bitmap;
  std::string_view uniform_counters;
  std::string_view names;
  std::string_view vtables;
  std::string_view vtable_names;
  u64 counters_delta = 0;
  u64 bitmap_delta = 0;
  u64 uniform_delta = 0;
  u64 names_address = 0;  // moves with the image when addresses are randomised
};

// Returns true also for a file that ends inside the magic, so that it is reported as truncated.
bool looks_like_raw(std::string_view bytes);

// Returns the offset of the first raw magic at or after `from`, or npos.
size_t find_raw_magic(std::string_view bytes, size_t from);

// Reads a header and the sections whose sizes it gives, leaving `file` at the image's value data.
RawImage read_raw_image(Reader& file, std::string_view whole_file);

// Appends the ids in a binary id section, raw or indexed.
void read_binary_ids(Reader section, std::vector<std::string_view>& ids);

}  // namespace profuse::instr
