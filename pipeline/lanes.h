// A lane holds what one file in flight needs: buffers, a tally, and (inside each merger) the maps it adds
// into.
//
// Each thread asks for its own lane, which makes the maps thread-local; the spare ones stay empty. Handing
// lanes out, rather than keying them by thread, keeps them safe even if the scheduler moves a file to another
// thread.
#pragma once

#include <atomic>
#include <vector>

#include <oneapi/tbb/task_arena.h>

#include "pipeline/family.h"
#include "pipeline/tally.h"
#include "stages/read/loader.h"

namespace profuse {

struct alignas(64) Lane {
  size_t index = 0;
  std::atomic<bool> is_taken = false;
  Loader loader;
  Tally tally;

  // The file in flight.
  InputIndex input = no_input;
  std::string_view bytes;
  Merger* merger = nullptr;
  FileFacts facts;
  bool is_dropped = false;  // empty or bad: the later stages let it pass untouched
};

class Lanes {
 public:
  explicit Lanes(size_t count) : lanes_(count) {
    for (size_t i = 0; i < count; ++i) lanes_[i].index = i;
  }

  // The caller must keep no more files in flight than there are lanes.
  Lane& take() {
    for (auto i = static_cast<size_t>(std::max(tbb::this_task_arena::current_thread_index(), 0));; ++i) {
      Lane& lane = lanes_[i % lanes_.size()];
      if (!lane.is_taken.exchange(true, std::memory_order_acquire)) return lane;
    }
  }

  static void give_back(Lane& lane) { lane.is_taken.store(false, std::memory_order_release); }

  [[nodiscard]] size_t size() const { return lanes_.size(); }
  [[nodiscard]] auto begin() { return lanes_.begin(); }
  [[nodiscard]] auto end() { return lanes_.end(); }

 private:
  std::vector<Lane> lanes_;
};

}  // namespace profuse
