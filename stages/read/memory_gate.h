// Bounds the bytes of the files in flight, where the limiter of the graph bounds only their number.
#pragma once

#include <condition_variable>
#include <mutex>

#include "formats/common/integers.h"
#include "stages/common/waits.h"

namespace profuse {

class MemoryGate {
 public:
  // Each lease may hold `share` bytes for as long as it likes, with no lock. What it needs beyond that comes
  // out of `budget`, for one file at a time.
  MemoryGate(u64 share, u64 budget, WaitTimer waits = {}) : share_(share), budget_(budget), waits_(waits) {}

  class Lease {
   public:
    explicit Lease(MemoryGate& gate) : gate_(&gate) {}

    // Waits until there is room. If every other borrower is waiting too, one goes ahead, over the budget.
    void grow(u64 bytes);
    [[nodiscard]] bool has_borrowed() const { return borrowed_ > 0; }
    // For when all that it held has been freed.
    void release();

   private:
    MemoryGate* gate_;
    u64 held_ = 0;
    u64 borrowed_ = 0;
  };

 private:
  u64 share_;
  u64 budget_;
  WaitTimer waits_;
  std::mutex mutex_;
  std::condition_variable changed_;
  u64 lent_ = 0;
  size_t running_borrowers_ = 0;
};

}  // namespace profuse
