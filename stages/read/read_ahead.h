// Asks the kernel to read the next files while the threads work on earlier ones. It does so only while files
// are coming from a disk, because the calls would be wasted on files in the page cache.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <span>

#include "stages/common/file_facts.h"
#include "stages/read/inputs.h"

namespace profuse {

// What the calling thread has done so far.
struct ThreadUsage {
  static ThreadUsage now();

  u64 blocks_read = 0;  // from a disk
  u64 sleeps = 0;
};

// Safe to use from any thread.
class ReadAhead {
 public:
  // Call this after reading the file at `position`. `blocks_before` is the thread's count from before the
  // read.
  void after(std::span<const Input> files, size_t position, u64 blocks_before, bool was_skimmed);

  [[nodiscard]] bool is_cold() const { return is_cold_; }

  // Records which parts of a file of this size were read, since those of later such files are likely to be.
  void note_skimmed(u64 size, std::span<const ByteRange> ranges);

 private:
  void ask_for(const std::string& path, bool is_skimmed);

  std::mutex mutex_;
  std::map<u64, std::vector<ByteRange>> skimmed_;
  std::atomic<bool> is_cold_ = false;
  std::atomic<size_t> next_ = 0;  // the first file not yet asked for
};

}  // namespace profuse
