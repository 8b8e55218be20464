// Limits the total bytes of the files in flight. The graph's limiter node limits only their number.
#pragma once

#include <condition_variable>
#include <mutex>

#include "formats/common/integers.h"
#include "stages/common/waits.h"

namespace profuse {

class MemoryGate {
 public:
  // Each lease may keep `share` bytes indefinitely, without taking a lock. Anything beyond that is borrowed
  // from the common `budget`, and returned after each file.
  MemoryGate(u64 share, u64 budget, WaitTimer waits = {}) : share_(share), budget_(budget), waits_(waits) {}

  class Lease {
   public:
    explicit Lease(MemoryGate& gate) : gate_(&gate) {}

    // Waits until there is room. If every other borrower is waiting too, one goes ahead, over the budget.
    void grow(u64 bytes);
    [[nodiscard]] bool has_borrowed() const { return borrowed_ > 0; }
    // Call this once all of the lease's memory has been freed.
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
