// Changes to all the functions of a merged sample profile, made side by side.
#pragma once

#include <functional>
#include <numeric>

#include "formats/sample/encoding.h"
#include "stages/common/parallel.h"
#include "stages/sample/symbol_pool.h"

namespace profuse::sample {

// The sum of what edit(function) returns.
template <class Edit>
u64 edit_each(Profile& profile, const Edit& edit) {
  const std::vector<u64> sums =
      map_batches(std::span(profile.functions), parallel_for, [&](std::span<Function> batch) {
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

// GCC's encodings go by symbols; LLVM's put the hottest functions and targets first. Nothing can be merged
// into the profile afterwards.
void put_in_order(Profile& profile, Encoding encoding);

}  // namespace profuse::sample
