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

// A job's waiting time of each kind, summed over its threads. Only a thread that had to wait writes here.
class WaitTotals {
 public:
  void add(Wait kind, Clock::duration time) {
    ticks_.at(static_cast<size_t>(kind)).fetch_add(time.count(), std::memory_order_relaxed);
  }
  [[nodiscard]] WaitTimes times() const {
    WaitTimes times{};
    for (size_t i = 0; i < times.size(); ++i) times.at(i) = Clock::duration(ticks_.at(i));
    return times;
  }

 private:
  std::array<std::atomic<Clock::rep>, wait_names.size()> ticks_{};
};

// Waits for a lock or a condition, and adds the time to a job's totals. It is cheap to copy. One that is made
// without totals waits in the same way and records nothing.
class WaitTimer {
 public:
  WaitTimer() = default;
  explicit WaitTimer(WaitTotals& totals) : totals_(&totals) {}

  template <class Block>
  void time(Wait kind, const Block& block) const {
    const Clock::time_point start = Clock::now();
    block();
    if (totals_ != nullptr) totals_->add(kind, Clock::now() - start);
  }

  [[nodiscard]] std::unique_lock<std::mutex> lock(std::mutex& mutex, Wait kind = Wait::lock) const {
    std::unique_lock held(mutex, std::try_to_lock);
    if (!held.owns_lock()) time(kind, [&] { held.lock(); });
    return held;
  }

  template <class Condition>
  void wait_until(Wait kind, std::condition_variable& changed, std::unique_lock<std::mutex>& held,
                  const Condition& holds) const {
    if (!holds()) time(kind, [&] { changed.wait(held, holds); });
  }

 private:
  WaitTotals* totals_ = nullptr;
};

}  // namespace profuse
