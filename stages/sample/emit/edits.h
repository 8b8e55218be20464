// Helpers that change all the functions of a merged sample profile, in parallel.
#pragma once

#include <functional>
#include <numeric>

#include "formats/sample/encoding.h"
#include "stages/common/parallel.h"
#include "stages/sample/symbol_pool.h"

namespace profuse::sample {

// Calls edit(function) for each function, and returns the sum of the results.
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

// Replaces each symbol with rename(symbol), and adds up entries that then share a key. Returns how many
// symbols changed.
u64 rename_all(Profile& profile, SymbolPool& pool, const std::function<Symbol(const Symbol&)>& rename);

// Adds up functions that have come to share a key.
void combine_functions(Profile& profile);

// Sorts the profile for writing: by symbol for GCC's encodings, and hottest functions and targets first for
// LLVM's. Nothing can be merged into the profile afterwards.
void put_in_order(Profile& profile, Encoding encoding);

}  // namespace profuse::sample
