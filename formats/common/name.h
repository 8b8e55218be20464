// Symbol names, and the hash by which LLVM's formats refer to them.
#pragma once

#include <compare>
#include <string_view>

#include "formats/common/integers.h"

namespace profuse {

// A name with its hash. Models point at names that a pool owns, one for each text, so that equal pointers
// mean equal names.
struct Name {
  u64 hash = 0;
  std::string_view text;

  friend auto operator<=>(const Name&, const Name&) = default;
};

// The first eight bytes of the text's MD5, read little-endian.
u64 md5_hash(std::string_view text);

}  // namespace profuse
