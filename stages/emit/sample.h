// The emit stage for sample profiles.
#pragma once

#include <optional>

#include "stages/common/symbol_pool.h"
#include "stages/emit/emitted.h"
#include "stages/merge/sample_sums.h"

namespace profuse::sample {

struct EmitOptions {
  std::optional<Encoding> encoding{};  // by default the inputs'
  std::optional<bool> fold{};        // by default only for GCC's version 3
  bool wrap_counts = false;
  u64 least_total = 0;                // of a function that is kept
  std::optional<double> least_share{};  // profile_merger's threshold, as a share of all totals
  bool wants_listing = false;         // the result as text, besides the output
};

Emitted emit(Merged merged, const EmitOptions& options, SymbolPool& pool, Findings& findings);

}  // namespace profuse::sample
