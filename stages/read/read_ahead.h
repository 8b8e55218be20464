// Asks the kernel to read the next files while the threads work on earlier ones. It does so only while files
// are coming from a disk, because the calls would be wasted on files in the page cache.
#pragma once

#include <atomic>
#include <span>

#include "stages/read/inputs.h"

namespace profuse {

// Safe to use from any thread.
class ReadAhead {
 public:
  // Returns how many blocks the calling thread has read from disk so far.
  static u64 blocks_read();

  // Call this after reading the file at `position`. `blocks_before` is what blocks_read() returned before the
  // read.
  void after(std::span<const Input> files, size_t position, u64 blocks_before);

 private:
  std::atomic<bool> is_cold_ = false;
  std::atomic<size_t> next_ = 0;  // the first file not yet asked for
};

}  // namespace profuse
