// The record that ends a zip file. libarchive reads a zip from a pipe by searching for each next header, and
// stops at the first directory, so only this record shows that members were missed.
#pragma once

#include <optional>
#include <string_view>

#include "formats/common/integers.h"

namespace profuse {

// How much of a file's end to search: enough for the record with the longest comment, and a megabyte of
// padding.
inline constexpr size_t zip_tail_size = (size_t{1} << 20U) + (size_t{66} << 10U);

struct ZipEnd {
  size_t position = 0;  // in the tail; that of the zip64 record, if there is one
  u64 entries = 0;
  u64 directory_size = 0;
  u64 directory_offset = 0;
};

// Returns that record, if `tail`, the end of a file, holds it.
std::optional<ZipEnd> read_zip_end(std::string_view tail);

// Throws an Error unless the file, of `size` bytes, is one whole zip with this many entries.
void check_zip_end(std::string_view tail, u64 size, u64 entries);

}  // namespace profuse
