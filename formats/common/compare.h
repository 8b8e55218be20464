#pragma once

#include <algorithm>
#include <string_view>

#include "formats/common/prefetch.h"

namespace profuse {

// Returns the length of the common prefix of `a` and `b`. It is tuned for matches of hundreds of bytes.
inline size_t common_prefix(std::string_view a, std::string_view b) {
  constexpr size_t stride = 256;
  constexpr size_t ahead = 2048;
  const size_t size = std::min(a.size(), b.size());
  size_t same = 0;
  for (; same + stride <= size && std::memcmp(&a[same], &b[same], stride) == 0; same += stride) {
    prefetch(&a[same], stride, ahead);
    prefetch(&b[same], stride, ahead);
  }
  for (; same + 8 <= size; same += 8) {
    const u64 difference = load<u64>(&a[same]) ^ load<u64>(&b[same]);
    if (difference != 0) return same + std::countr_zero(difference) / 8;
  }
  while (same < size && a[same] == b[same]) ++same;
  return same;
}

}  // namespace profuse
