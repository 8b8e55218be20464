#include "pipeline/workers.h"

#include <algorithm>
#include <new>

#include <sys/mman.h>

namespace profuse {
namespace {

// If oneTBB 2023 runs out of memory while it starts, it waits for a lock that it holds itself.
void check_room_for_scheduler() {
  constexpr size_t room = size_t{6} << 20U;
  void* const probe = ::mmap(nullptr, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (probe == MAP_FAILED) throw std::bad_alloc();
  ::munmap(probe, room);
}

}  // namespace

// oneTBB prints a warning if an arena is made for more threads than may run at that moment.
Workers::Workers(unsigned threads, unsigned processors) : threads_(threads) {
  check_room_for_scheduler();
  allow(threads);
  arena_.initialize(static_cast<int>(threads));
  allow(processors);
}

// oneTBB applies the lowest of the limits that exist, so the new one takes effect when the old one goes.
void Workers::allow(size_t running) {
  running_ = std::min(running, threads_);
  limit_ = std::make_unique<tbb::global_control>(tbb::global_control::max_allowed_parallelism, running_);
}

void Workers::add_for_pipes(size_t pipes) {
  const std::scoped_lock lock(mutex_);
  if (pipes > 0) allow(running_ + pipes);
}

void Workers::note_read(bool has_waited) {
  constexpr size_t enough_waits = 8;
  if (running_ == threads_) return;
  const std::scoped_lock lock(mutex_);
  recent_waits_ = has_waited ? recent_waits_ + 1 : recent_waits_ / 2;
  if (recent_waits_ < enough_waits) return;
  recent_waits_ = 0;
  allow(2 * running_);
}

}  // namespace profuse
