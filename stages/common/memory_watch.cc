#include "stages/common/memory_watch.h"

#include <array>
#include <atomic>
#include <charconv>
#include <mutex>

#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include "formats/common/counts.h"
#include "stages/common/waits.h"

namespace profuse {
namespace {

// A thread adds to the shared estimate once it has allocated this much.
constexpr size_t counting_step = size_t{32} << 10U;
// C libraries allocate without being counted, so an estimate is trusted only for this long.
constexpr std::chrono::milliseconds estimate_lifetime{2};

thread_local size_t uncounted_bytes = 0;
thread_local bool is_stopping = false;

std::atomic<u64> estimate = 0;  // the last measurement, plus what has been allocated since
std::atomic<Clock::time_point> measured_at;
std::atomic<u64> checked_above = saturated;
std::mutex ceiling_mutex;
MemoryCeiling* ceiling = nullptr;

// The fields of statm count pages: total size, resident, and resident but backed by files.
std::array<u64, 3> read_statm() noexcept {
  static const int file = ::open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  std::array<char, 128> text{};
  const char* const end = text.data() + std::max<ssize_t>(::pread(file, text.data(), text.size(), 0), 0);
  std::array<u64, 3> fields{};
  const char* at = text.data();
  for (u64& field : fields) {
    if (at < end) at = std::from_chars(at, end, field).ptr + 1;
    field *= static_cast<u64>(::getpagesize());
  }
  return fields;
}

}  // namespace

u64 resident_memory() noexcept {
  const auto [total, resident, of_files] = read_statm();
  static const u64 of_program = of_files;
  const u64 bytes = resident - of_files + of_program;
  estimate.store(bytes, std::memory_order_relaxed);
  measured_at.store(Clock::now(), std::memory_order_relaxed);
  return bytes;
}

bool has_room(u64 bytes, u64 level) noexcept {
  const bool is_fresh = Clock::now() - measured_at.load(std::memory_order_relaxed) < estimate_lifetime;
  return (is_fresh && saturating_add(estimate.load(std::memory_order_relaxed), bytes) <= level) ||
         saturating_add(resident_memory(), bytes) <= level;
}

void trim_heap() noexcept {
#ifdef __GLIBC__
  ::malloc_trim(0);
#endif
}

void count_allocation(size_t bytes) noexcept {
  uncounted_bytes += bytes;
  if (uncounted_bytes < counting_step) return;
  const u64 counted = std::exchange(uncounted_bytes, 0);
  const u64 level = checked_above.load(std::memory_order_relaxed);
  if (level != saturated && !is_stopping && !has_room(bytes, level)) {
    // Other threads that allocate stop here meanwhile.
    const std::scoped_lock lock(ceiling_mutex);
    if (ceiling != nullptr) ceiling->check(bytes);
  }
  estimate.fetch_add(counted, std::memory_order_relaxed);
}

void MemoryCeiling::check(size_t bytes) {
  const auto fits = [&](u64 resident) {
    return resident <= levels_.resident && saturating_add(resident, bytes) <= levels_.requested;
  };
  const u64 resident = resident_memory();
  if (fits(resident) && resident < after_trimming_ + levels_.trimming / 32) return;
  trim_heap();
  after_trimming_ = resident_memory();
  is_stopping = !fits(after_trimming_);
  if (is_stopping) stop_(saturating_add(after_trimming_, bytes));
}

MemoryCeiling::MemoryCeiling(Levels levels, std::function<void(u64 needed)> stop)
    : levels_(levels), stop_(std::move(stop)) {
  const std::scoped_lock lock(ceiling_mutex);
  if (ceiling != nullptr) return;
  ceiling = this;
  checked_above = levels.trimming;
}

MemoryCeiling::~MemoryCeiling() {
  const std::scoped_lock lock(ceiling_mutex);
  if (ceiling != this) return;
  ceiling = nullptr;
  checked_above = saturated;
}

}  // namespace profuse
