// A lane holds what one file in flight needs: buffers, statistics, and (inside each merger) the sums that the
// file is added to.
//
// Each thread tries the lane with its own index first, so in practice the sums are thread-local and the spare
// lanes stay empty. Lanes are handed out, and not tied to threads, so that they stay safe even if the
// scheduler moves a file to another thread.
#pragma once

#include <algorithm>
#include <atomic>
#include <deque>

#include <tbb/task_arena.h>

#include "pipeline/cohorts.h"
#include "pipeline/statistics.h"
#include "stages/merge/merger.h"
#include "stages/read/input_queue.h"

namespace profuse {

// The file that is in a lane.
struct InFlightFile {
  InputIndex input = no_input;
  Weight weight{};
  InputFile content{};
  bool is_admitted = false;  // false once the later stages have nothing to do with it
  Merger* merger = nullptr;  // null for a partial merge with sections, which goes through them one at a time
  CohortKey cohort{};
  bool ends_archive = false;
  FileFacts facts{};
  partial::Index index{};  // if it is a partial merge
};

struct alignas(64) Lane {
  Lane(size_t number, SizeLimit limit, MemoryGate& gate, const Loader::IsPool& is_pool)
      : index(number), loader(limit, &gate, is_pool) {}

  size_t index;
  std::atomic<bool> is_taken = false;
  Loader loader;
  Statistics statistics;
  InFlightFile file;
  Tally tally;
  // Files that are merged but not yet counted; see Job::may_be_foreign. Their bytes are no longer valid.
  std::vector<InFlightFile> maybe_foreign;
};

class Lanes {
 public:
  Lanes(size_t count, SizeLimit limit, MemoryGate& gate, const Loader::IsPool& is_pool) {
    for (size_t i = 0; i < count; ++i) lanes_.emplace_back(i, limit, gate, is_pool);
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
  std::deque<Lane> lanes_;
};

}  // namespace profuse
