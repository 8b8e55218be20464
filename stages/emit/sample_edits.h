// Changes to all the functions of a merged sample profile, made side by side.
#pragma once

#include <functional>
#include <numeric>

#include "stages/common/parallel.h"
#include "stages/common/symbol_pool.h"

namespace profuse::sample {

// The sum of what edit(function) returns.
template <class Edit>
u64 edit_each(Profile& profile, const Edit& edit) {
  const std::vector<u64> sums = map_batches(std::span(profile.functions), side_by_side, [&](std::span<Function> batch) {
    u64 sum = 0;
    for (Function& function : batch) sum += edit(function);
    return sum;
  });
  return std::accumulate(sums.begin(), sums.end(), u64{0});
}

// Replaces each symbol with rename(symbol), and adds what collides. Returns how many symbols changed.
u64 rename_all(Profile& profile, SymbolPool& pool, const std::function<Symbol(const Symbol&)>& rename);

// Adds up functions that have come to share a key.
void combine_functions(Profile& profile);

// Puts functions, callees and targets in the order of their symbols. Nothing can be merged into them afterwards.
void order_by_symbol(Profile& profile);

}  // namespace profuse::sample
