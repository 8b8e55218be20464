// Symbol names, and the hash by which LLVM's formats refer to them.
#pragma once

#include <compare>
#include <string_view>

#include "formats/common/prefetch.h"

namespace profuse {

// A name with its hash. A pool owns one Name for each distinct text and profile models point at those, so
// equal pointers mean equal names.
struct Name {
  u64 hash = 0;
  std::string_view text;

  friend auto operator<=>(const Name&, const Name&) = default;
};

// Prefetches a name and its text. A pool stores the text right after the Name, and 256 bytes cover most.
inline void prefetch(const Name* name) { prefetch(name, 256); }

// The text's MD5, read as one big-endian number.
u128 md5_digest(std::string_view text);

// The first eight bytes of the text's MD5, read little-endian.
u64 md5_hash(std::string_view text);

}  // namespace profuse
