// Writes a .gcda file as its compiler's runtime would.
#pragma once

#include <string>

#include "formats/gcda/object.h"

namespace profuse::gcda {

// GCC reads counters as signed, and the summary as words.
inline constexpr u64 largest_count = (u64{1} << 63U) - 1;
inline constexpr u64 largest_in_summary = 0xffffffff;

struct WrittenFile {
  std::string bytes;
  bool has_capped_count = false;
  bool has_capped_summary = false;
};

// The file always has a summary. A site keeps as many of its commonest values as its version has room for.
WrittenFile write(Object object);

}  // namespace profuse::gcda
