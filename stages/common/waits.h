// The time that threads spend waiting for one another, which is what would keep a merge from using more
// cores.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string_view>

#include "formats/common/integers.h"

namespace profuse {

using Clock = std::chrono::steady_clock;

enum class Wait : u8 { lock, first_decode, input, memory };
inline constexpr std::array<std::string_view, 4> wait_names = {"lock", "first-decode", "input", "memory"};
using WaitTimes = std::array<Clock::duration, wait_names.size()>;

// Summed over the process's threads since it started. Only a thread that has had to wait writes here.
inline std::array<std::atomic<Clock::rep>, wait_names.size()> waited;

template <class Block>
void timed_wait(Wait kind, const Block& block) {
  const Clock::time_point start = Clock::now();
  block();
  waited.at(static_cast<size_t>(kind)).fetch_add((Clock::now() - start).count(), std::memory_order_relaxed);
}

inline std::unique_lock<std::mutex> lock_of(std::mutex& mutex, Wait kind = Wait::lock) {
  std::unique_lock lock(mutex, std::try_to_lock);
  if (!lock.owns_lock()) timed_wait(kind, [&] { lock.lock(); });
  return lock;
}

template <class Condition>
void wait_until(Wait kind, std::condition_variable& changed, std::unique_lock<std::mutex>& lock,
                const Condition& holds) {
  if (!holds()) timed_wait(kind, [&] { changed.wait(lock, holds); });
}

}  // namespace profuse
