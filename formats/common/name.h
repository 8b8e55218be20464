// Symbol names, and the hash by which LLVM's formats refer to them.
#pragma once

#include <compare>
#include <string_view>

#include "formats/common/prefetch.h"

namespace profuse {

// A name with its hash. Models point at names that a pool owns, one for each text, so that equal pointers
// mean equal names.
struct Name {
  u64 hash = 0;
  std::string_view text;

  friend auto operator<=>(const Name&, const Name&) = default;
};

// In a pool the text follows its name, and this covers both for most.
inline void prefetch(const Name* name) { prefetch(name, 256); }

// The first eight bytes of the text's MD5, read little-endian.
u64 md5_hash(std::string_view text);

}  // namespace profuse
