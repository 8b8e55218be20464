// Follows the resident memory of the process, so that a job can tell how much room is left, and can be
// stopped before the system kills it.
#pragma once

#include <functional>

#include "formats/common/integers.h"

namespace profuse {

// Call this before allocating. The program's operator new does, and so does a Buffer. It is cheap: memory is
// measured only when the bytes counted since the last measurement could matter.
void count_allocation(size_t bytes) noexcept;

// Returns whether the process would stay within `level` if it took `bytes` more. Mapped files do not count,
// apart from the program's own, because the kernel can drop their pages.
bool has_room(u64 bytes, u64 level) noexcept;

u64 resident_memory() noexcept;

// Gives freed memory back to the system.
void trim_heap() noexcept;

// While one exists, an allocation that would take the process past its levels calls stop(needed), which must
// end the process. Throwing is not an option, because Abseil's tables do not survive a failed allocation.
// Only the first of several ceilings has an effect.
class MemoryCeiling {
 public:
  struct Levels {
    u64 trimming = 0;  // above this, freed memory is given back
    u64 resident = 0;
    u64 requested = 0;  // with the block that is asked for, which may never be used in full
  };

  MemoryCeiling(Levels levels, std::function<void(u64 needed)> stop);
  MemoryCeiling(const MemoryCeiling&) = delete;
  MemoryCeiling& operator=(const MemoryCeiling&) = delete;
  MemoryCeiling(MemoryCeiling&&) = delete;
  MemoryCeiling& operator=(MemoryCeiling&&) = delete;
  ~MemoryCeiling();

 private:
  friend void count_allocation(size_t bytes) noexcept;

  void check(size_t bytes);

  Levels levels_;
  std::function<void(u64 needed)> stop_;
  u64 after_trimming_ = 0;
};

}  // namespace profuse
