#include "pipeline/lanes.h"

namespace profuse {

Lanes::Lanes(size_t count, SizeLimit limit, MemoryGate& gate, const Loader::Tests& tests, WaitTimer waits)
    : gate_(&gate), waits_(waits) {
  for (size_t i = 0; i < count; ++i) closed_.push_back(&lanes_.emplace_back(i, limit, gate, tests));
  std::ranges::reverse(closed_);
  idle_.reserve(count);
}

Lane* Lanes::take() {
  const std::unique_lock lock = waits_.lock(mutex_);
  auto idle =
      std::ranges::find(idle_, std::this_thread::get_id(), &std::pair<Lane*, std::thread::id>::second);
  if (idle == idle_.end() && !idle_.empty()) --idle;
  Lane* lane = nullptr;
  if (idle != idle_.end()) {
    lane = idle->first;
  } else if (!closed_.empty()) {
    lane = closed_.back();
  }
  // A ticket is kept only while a file is in flight, whose own ticket will come back. That file may be a pipe
  // whose writer waits for the next one to be opened.
  const bool can_wait_here = running_ > 0 && !gate_->watches_for_stalls();
  if (lane == nullptr || (!lane->lease.try_reserve(expected_need_) && can_wait_here)) {
    ++kept_tickets_;
    return nullptr;
  }
  if (idle != idle_.end()) {
    idle_.erase(idle);
  } else {
    closed_.pop_back();
  }
  ++running_;
  return lane;
}

int Lanes::give_back(Lane& lane) {
  const u64 needed = lane.lease.needed();
  lane.loader.release();
  const std::unique_lock lock = waits_.lock(mutex_);
  idle_.emplace_back(&lane, std::this_thread::get_id());
  --running_;
  if (needed != 0) expected_need_ = std::max(needed, expected_need_ - expected_need_ / 8);
  if (kept_tickets_ == 0 || !gate_->could_reserve(2 * expected_need_)) return 1;
  --kept_tickets_;
  return 2;
}

void Lanes::close_idle(const std::function<void(Lane&)>& close) {
  std::unique_lock lock = waits_.lock(mutex_);
  while (!idle_.empty()) {
    Lane* lane = idle_.back().first;
    idle_.pop_back();
    lock.unlock();
    close(*lane);
    lock.lock();
    closed_.push_back(lane);
  }
}

}  // namespace profuse
