// Limits the memory of the files in flight. The graph's limiter node limits only their number.
//
// The gate cannot deadlock. A lease waits only while another is working, a working lease waits for nothing
// that a waiting one holds, and whichever lease stops working last wakes the waiters, one of which goes
// ahead. Outside the process that may not hold: whoever writes a working lease's pipe may wait for another
// pipe to be read first. So a job with several pipes calls watch_for_stalls().
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>

#include "formats/common/integers.h"
#include "stages/common/waits.h"

namespace profuse {

class MemoryGate {
 public:
  // has_room(bytes) tells whether the process may take that much more than it has now.
  explicit MemoryGate(std::function<bool(u64 bytes)> has_room, WaitTimer waits = {})
      : has_room_(std::move(has_room)), waits_(waits) {}

  // Returns whether Lease::try_reserve would succeed now.
  [[nodiscard]] bool could_reserve(u64 bytes);

  // From now on, a lease that has waited while the process was idle for this long goes ahead, for the rest of
  // its file. Call it before any lease is used.
  void watch_for_stalls(Clock::duration patience) { patience_ = patience; }
  [[nodiscard]] bool watches_for_stalls() const { return patience_.has_value(); }

  // The memory that one file is expected to take. The lease is *working* from its first need() to release(),
  // except while it waits. Its holder must not wait for another file's turn in that time.
  class Lease {
   public:
    explicit Lease(MemoryGate& gate) : gate_(&gate) {}

    // Sets room aside for a file that has not been opened yet. It never waits.
    bool try_reserve(u64 bytes);
    // Waits until there is room for `bytes` in all. If no other lease is working, it goes ahead without.
    void need(u64 bytes);
    void release();

    [[nodiscard]] u64 needed() const { return needed_; }
    [[nodiscard]] bool was_short() const { return was_short_; }

    // Called, with no lock held, the first time that a file finds no room. It should free what can be spared.
    std::function<void(bool will_wait)> on_shortage;

   private:
    void wait(std::unique_lock<std::mutex>& lock, const std::function<bool()>& may_go);

    MemoryGate* gate_;
    u64 needed_ = 0;
    u64 reserved_ = 0;
    bool is_working_ = false;
    bool was_short_ = false;
    bool has_stalled_ = false;
  };

 private:
  std::function<bool(u64 bytes)> has_room_;
  WaitTimer waits_;
  std::optional<Clock::duration> patience_;
  std::mutex mutex_;
  std::condition_variable changed_;
  u64 reserved_ = 0;
  size_t working_ = 0;
};

}  // namespace profuse
