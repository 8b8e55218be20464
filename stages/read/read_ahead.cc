#include "stages/read/read_ahead.h"

#include <algorithm>

#include <fcntl.h>
#include <sys/resource.h>
#include <tbb/task_arena.h>

#include "stages/common/file.h"

namespace profuse {

// Asks the kernel for the first 16 MiB of each range, in steps, because it reads no more than about a
// megabyte for one request. The kernel's own read-ahead covers the rest of a whole file.
void ReadAhead::ask_for(const std::string& path, bool is_skimmed) {
  constexpr u64 step = u64{1} << 20U;
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return;
  const auto size = static_cast<u64>(status.st_size);
  std::vector<ByteRange> ranges = {{0, is_skimmed ? skimmed_head : size}};
  if (is_skimmed) {
    const std::scoped_lock lock(mutex_);
    if (const auto known = skimmed_.find(size); known != skimmed_.end()) ranges = known->second;
  }
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  for (const auto [first, end] : ranges) {
    for (u64 offset = first; offset < std::min(end, first + 16 * step); offset += step) {
      ::posix_fadvise(file.number(), static_cast<off_t>(offset),
                      static_cast<off_t>(std::min(step, end - offset)), POSIX_FADV_WILLNEED);
    }
  }
}

void ReadAhead::note_skimmed(u64 size, std::span<const ByteRange> ranges) {
  if (!is_cold_ || ranges.empty() || ranges.back().end - ranges.back().first == size) return;
  const std::scoped_lock lock(mutex_);
  skimmed_[size].assign(ranges.begin(), ranges.end());
}

ThreadUsage ThreadUsage::now() {
  rusage usage{};
  ::getrusage(RUSAGE_THREAD, &usage);
  return {static_cast<u64>(usage.ru_inblock), static_cast<u64>(usage.ru_nvcsw)};
}

void ReadAhead::after(std::span<const Input> files, size_t position, u64 blocks_before, bool was_skimmed) {
  if (!is_cold_ && ThreadUsage::now().blocks_read == blocks_before) return;
  // Skip the files just after this one, which other threads are already reading.
  const auto threads = static_cast<size_t>(tbb::this_task_arena::max_concurrency());
  const size_t end = std::min(files.size(), position + 2 * threads + (was_skimmed ? 32 : 4));
  size_t first = next_;
  while (first < end && !next_.compare_exchange_weak(first, end)) continue;
  if (first >= end) return;
  for (size_t i = std::max(first, position + threads); i < end; ++i) ask_for(files[i].path, was_skimmed);
  is_cold_ = ThreadUsage::now().blocks_read != blocks_before;
}

}  // namespace profuse
