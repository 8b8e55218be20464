#pragma once

#include <cstdint>

#include "formats/common/integers.h"

namespace profuse {

// Starts to load memory that will be wanted soon, so that several misses overlap. It need not all be valid.
inline void prefetch(const void* start, size_t size = 1) {
  constexpr size_t cache_line = 64;
  constexpr size_t most = 16 * cache_line;  // by then the processor has seen the pattern
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  for (size_t offset = 0; offset < size && offset < most; offset += cache_line) {
    __builtin_prefetch(reinterpret_cast<const void*>(address + offset));  // NOLINT(performance-no-int-to-ptr)
  }
}

}  // namespace profuse
