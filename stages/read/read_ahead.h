// Asks the kernel for the next files while the threads work on earlier ones, but only while the files are
// coming from a disk: for those in the page cache that would be wasted calls.
#pragma once

#include <atomic>
#include <span>

#include "stages/read/inputs.h"

namespace profuse {

// Safe to use from any thread.
class ReadAhead {
 public:
  // By the calling thread, ever.
  static u64 blocks_read();

  // For when the file at `position` has been read. `blocks_before` is what blocks_read() gave before that.
  void after(std::span<const Input> files, size_t position, u64 blocks_before);

 private:
  std::atomic<bool> is_cold_ = false;
  std::atomic<size_t> next_ = 0;  // the first file not yet asked for
};

}  // namespace profuse
