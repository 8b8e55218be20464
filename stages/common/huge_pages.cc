#include "stages/common/huge_pages.h"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdint>

#include <malloc.h>
#include <sys/mman.h>

namespace profuse {
namespace {

constexpr std::uintptr_t huge_page_size = std::uintptr_t{2} << 20U;
// glibc gives each arena but the first an aligned range of this size at a time.
constexpr std::uintptr_t arena_range = std::uintptr_t{64} << 20U;
// A thread's heap starts with at least this much in small pages, so that a small job does not pay for a huge
// one.
constexpr std::uintptr_t small_heap = 2 * huge_page_size;
constexpr std::size_t mapped_block = std::size_t{4} << 20U;

std::atomic<bool> is_preferred = false;
thread_local std::uintptr_t highest_page = 0;  // that this thread's small blocks have reached in their range

// The range may reach past what is mapped, which gives ENOMEM. An allocation that succeeds must not show
// that.
void advise(std::uintptr_t first, std::uintptr_t end) {
  const int before = errno;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  if (first < end) ::madvise(reinterpret_cast<void*>(first), end - first, MADV_HUGEPAGE);
  errno = before;
}

}  // namespace

// A page can be huge only if all of it is mapped before it is first touched, so the heap must be mapped well
// ahead.
void prefer_huge_pages() noexcept {
#ifdef __GLIBC__
  if (is_preferred.exchange(true)) return;
  ::mallopt(M_MMAP_THRESHOLD, mapped_block);  // NOLINT(concurrency-mt-unsafe)
  ::mallopt(M_TOP_PAD, arena_range);          // NOLINT(concurrency-mt-unsafe)
#endif
}

void advise_on_block(void* block, std::size_t size) noexcept {
  // A smaller block may come from malloc's cache of those that this thread freed, and lie in another's heap.
  constexpr std::size_t smallest_watched = 2048;
  if (size < smallest_watched || !is_preferred.load(std::memory_order_relaxed)) return;
  const auto start = reinterpret_cast<std::uintptr_t>(block);
  const std::uintptr_t next_page = (start | (huge_page_size - 1)) + 1;
  if (size >= mapped_block) {
    advise(next_page, (start + size) & ~(huge_page_size - 1));
  } else if (next_page > highest_page || highest_page - next_page >= arena_range) {
    const std::uintptr_t first = highest_page == 0 ? next_page + small_heap : next_page;
    highest_page = first;
    advise(first, (start | (arena_range - 1)) + 1);
  }
}

}  // namespace profuse
