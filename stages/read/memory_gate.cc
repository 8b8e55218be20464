#include "stages/read/memory_gate.h"

#include <ctime>
#include <utility>

namespace profuse {

bool MemoryGate::could_reserve(u64 bytes) {
  const std::unique_lock lock = waits_.lock(mutex_);
  return has_room_(reserved_ + bytes);
}

bool MemoryGate::Lease::try_reserve(u64 bytes) {
  const std::unique_lock lock = gate_->waits_.lock(gate_->mutex_);
  if (!gate_->has_room_(gate_->reserved_ + bytes)) return false;
  gate_->reserved_ += bytes;
  reserved_ += bytes;
  return true;
}

void MemoryGate::Lease::need(u64 bytes) {
  needed_ = std::max(needed_, bytes);
  if (is_working_ && bytes <= reserved_) return;
  const u64 more = bytes - std::min(bytes, reserved_);
  const auto fits = [&] { return more == 0 || gate_->has_room_(gate_->reserved_ + more); };
  std::unique_lock lock = gate_->waits_.lock(gate_->mutex_);
  if (!fits() && !std::exchange(was_short_, true) && on_shortage) {
    const bool will_wait = gate_->working_ > (is_working_ ? 1 : 0);
    lock.unlock();
    on_shortage(will_wait);
    lock.lock();
  }
  if (is_working_) --gate_->working_;
  wait(lock, [&] { return has_stalled_ || gate_->working_ == 0 || fits(); });
  ++gate_->working_;
  is_working_ = true;
  gate_->reserved_ += more;
  reserved_ += more;
}

void MemoryGate::Lease::wait(std::unique_lock<std::mutex>& lock, const std::function<bool()>& may_go) {
  const std::optional<Clock::duration> patience = gate_->patience_;
  if (!patience) {
    gate_->waits_.wait_until(Wait::memory, gate_->changed_, lock, may_go);
    return;
  }
  constexpr int idle_share = 200;
  while (!may_go()) {
    gate_->waits_.time(Wait::memory, [&] {
      const std::clock_t before = std::clock();
      if (gate_->changed_.wait_for(lock, *patience, may_go)) return;
      const std::chrono::duration<double> used(static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC);
      has_stalled_ = used < *patience / idle_share;
    });
  }
}

void MemoryGate::Lease::release() {
  needed_ = 0;
  has_stalled_ = false;
  was_short_ = false;
  if (!is_working_ && reserved_ == 0) return;
  const std::unique_lock lock = gate_->waits_.lock(gate_->mutex_);
  gate_->reserved_ -= std::exchange(reserved_, 0);
  if (std::exchange(is_working_, false)) --gate_->working_;
  gate_->changed_.notify_all();
}

}  // namespace profuse
