#include "stages/read/memory_gate.h"

#include <utility>

namespace profuse {

void MemoryGate::Lease::grow(u64 bytes) {
  held_ += bytes;
  if (held_ <= gate_->share_) return;
  const u64 more = held_ - gate_->share_ - borrowed_;
  std::unique_lock lock(gate_->mutex_);
  if (has_borrowed()) --gate_->running_borrowers_;
  gate_->waits_.wait_until(Wait::memory, gate_->changed_, lock, [&] {
    return gate_->lent_ + more <= gate_->budget_ || gate_->running_borrowers_ == 0;
  });
  ++gate_->running_borrowers_;
  gate_->lent_ += more;
  borrowed_ += more;
}

void MemoryGate::Lease::release() {
  held_ = 0;
  if (!has_borrowed()) return;
  const std::scoped_lock lock(gate_->mutex_);
  gate_->lent_ -= std::exchange(borrowed_, 0);
  --gate_->running_borrowers_;
  gate_->changed_.notify_all();
}

}  // namespace profuse
