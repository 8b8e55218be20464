// The dense sums of raw profiles. A thread borrows a layout's sums for one run, so a layout has only as many
// arrays as there were runs of it in flight at once, however many threads there are.
#pragma once

#include <thread>

#include "stages/instr/merge/dense.h"

namespace profuse::instr {

// Safe to use from any thread.
class LayoutPool {
 public:
  LayoutPool(RecordShards& shards, const Kernels& kernels, WaitTimer waits)
      : shards_(&shards), kernels_(&kernels), waits_(waits) {}

  // Returns whether the run needed new sums. The sums of layouts that have left their cache are flushed now
  // and then.
  bool add(const Run& run, u64 weight, InputIndex input);

  // Leaves one array for each layout, apart from those that are borrowed.
  void fold();
  void flush();

 private:
  struct Idle {
    LayoutSums sums;
    std::thread::id last_user;
  };

  std::optional<LayoutSums> borrow(const Layout& layout);
  void give_back(LayoutSums sums);
  // Removes the idle sums for which is_wanted(layout, arrays) holds, and returns each layout's total.
  std::vector<LayoutSums> take(const std::function<bool(const Layout&, size_t arrays)>& is_wanted);
  bool is_sweep_due(const Layout& added);

  RecordShards* shards_;
  const Kernels* kernels_;
  WaitTimer waits_;
  std::mutex mutex_;
  absl::flat_hash_map<const Layout*, std::vector<Idle>> idle_;
  u64 added_since_sweep_ = 0;  // in bytes
};

}  // namespace profuse::instr
