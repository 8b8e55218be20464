// Draws a sample of temporal traces, in which every copy of every trace has the same chance.
//
// Each copy gets a hash of its content and its number as a ticket, and the lowest tickets win. So the order
// of the inputs plays no part, and a trace that has lost need not be kept.
#pragma once

#include <memory>
#include <mutex>

#include <absl/container/flat_hash_map.h>

#include "stages/instr/merge/provenance.h"

namespace profuse::instr {

struct TraceLimits {
  u64 traces = 100;
  u64 length = 10'000;
};

class TraceSampler {
 public:
  explicit TraceSampler(const TraceLimits& limits) : limits_(limits) {}

  // Truncates the traces, and enters them in the draw. Safe to call from any thread.
  void add(const TraceSums& sums);

  [[nodiscard]] std::vector<Trace> sample() const;
  // Its `passed_over` counts every copy that was in the draw, and it lists none.
  [[nodiscard]] const TraceSums& totals() const { return totals_; }
  // Returns sums of only the traces that are in the sample, from which the same sample would be drawn.
  [[nodiscard]] TraceSums remainder() const;

 private:
  struct Winner {
    u64 content = 0;
    std::shared_ptr<const Trace> trace;
  };

  void add(const TraceSums::Key& key, u64 count);

  TraceLimits limits_;
  std::mutex mutex_;
  absl::flat_hash_map<u64, std::array<u64, 2>>
      copies_;                          // by the hash of the content, and then follows_weight
  std::multimap<u64, Winner> winners_;  // by ticket
  TraceSums totals_;
};

}  // namespace profuse::instr
