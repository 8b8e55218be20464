// The functions and counts of merged heap profiles, as ageing sees them.
#pragma once

#include "stages/memprof/merge.h"
#include "stages/merge/current_build.h"

namespace profuse::memprof {

// A context's only count is its number of allocations, and its totals follow that. Heap profiles have no
// checksums, so nothing in them is ever stale.
template <class Visit>
void revise(Merged& merged, u8 part, const Visit& visit) {
  for (auto& [stack, sites] : merged.stacks) {
    for (auto& [owner, block] : sites.allocations) {
      const Guid function = stack.empty() ? owner : stack.front().function;
      visit(FunctionId{.name = absl::HashOf(function), .part = part}, [&block = block](const auto& change) {
        u64 count = narrow(block.values[field::count]);
        change(count);
        block.set_count(count);
      });
    }
  }
  visit(no_function, [&](const auto& change) {
    for (auto& [key, samples] : merged.extras.data.sampled) change(samples.count);
  });
}

}  // namespace profuse::memprof
