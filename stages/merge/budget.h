// The rule that bounds a thread's memory: sums that outgrow their budget are flushed into the shards.
#pragma once

#include <concepts>
#include <span>

#include "formats/common/counts.h"
#include "stages/common/parallel.h"

namespace profuse {

// In bytes. The memory plan derives them from the job's limit, and tests lower them further.
struct Budgets {
  // For a cache that saves only a little time.
  [[nodiscard]] u64 small_cache() const { return std::min(local_sums, u64{64} << 20U); }

  u64 shared_cache = saturated;  // what was decoded once for many files
  u64 local_sums = saturated;    // each thread's sums, with the caches that index them
};

// One thread's sums. flush() adds them to the shards, and frees what memory() counts.
template <class Sums>
concept Flushable = requires(Sums sums) {
  { sums.memory() } -> std::convertible_to<u64>;
  sums.flush();
};

template <Flushable Sums>
void flush_if_over_budget(Sums& sums, const Budgets& budgets) {
  if (sums.memory() > budgets.local_sums) sums.flush();
}

// For after the last file.
template <Flushable Sums>
void flush_all(std::span<Sums* const> all) {
  parallel_for(all.size(), [&](size_t i) { all[i]->flush(); });
}

}  // namespace profuse
