#include "stages/read/read_ahead.h"

#include <algorithm>

#include <fcntl.h>
#include <sys/resource.h>
#include <tbb/task_arena.h>

namespace profuse {
namespace {

// Asks the kernel for the first 16 MiB of a file, in steps, because it reads no more than about a megabyte
// for one request. The kernel's own read-ahead covers the rest of the file.
void ask_for(const std::string& path) {
  constexpr off_t step = off_t{1} << 20U;
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return;
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  for (off_t offset = 0; offset < std::min(status.st_size, 16 * step); offset += step) {
    ::posix_fadvise(file.number(), offset, step, POSIX_FADV_WILLNEED);
  }
}

}  // namespace

ThreadUsage ThreadUsage::now() {
  rusage usage{};
  ::getrusage(RUSAGE_THREAD, &usage);
  return {static_cast<u64>(usage.ru_inblock), static_cast<u64>(usage.ru_nvcsw)};
}

void ReadAhead::after(std::span<const Input> files, size_t position, u64 blocks_before) {
  if (!is_cold_ && ThreadUsage::now().blocks_read == blocks_before) return;
  // Skip the files just after this one, which other threads are already reading.
  const auto threads = static_cast<size_t>(tbb::this_task_arena::max_concurrency());
  const size_t end = std::min(files.size(), position + 2 * threads + 4);
  size_t first = next_;
  while (first < end && !next_.compare_exchange_weak(first, end)) continue;
  if (first >= end) return;
  for (size_t i = std::max(first, position + threads); i < end; ++i) ask_for(files[i].path);
  is_cold_ = ThreadUsage::now().blocks_read != blocks_before;
}

}  // namespace profuse
