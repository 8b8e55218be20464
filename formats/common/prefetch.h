#pragma once

#include <cstdint>

#include "formats/common/integers.h"

namespace profuse {

// Prefetches `size` bytes from `start` + `ahead`, so that several cache misses overlap. The addresses need
// not be valid.
inline void prefetch(const void* start, size_t size = 1, size_t ahead = 0) {
  constexpr size_t cache_line = 64;
  constexpr size_t most = 16 * cache_line;  // beyond this the hardware prefetcher takes over
  const auto address = reinterpret_cast<std::uintptr_t>(start) + ahead;
  for (size_t offset = 0; offset < size && offset < most; offset += cache_line) {
    __builtin_prefetch(reinterpret_cast<const void*>(address + offset));  // NOLINT(performance-no-int-to-ptr)
  }
  asm volatile("");  // without it, GCC drops the call to a function that only prefetches
}

}  // namespace profuse
