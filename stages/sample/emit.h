// The emit stage for sample profiles.
#pragma once

#include <functional>
#include <optional>

#include "formats/sample/binary.h"
#include "stages/common/name_filter.h"
#include "stages/common/thresholds.h"
#include "stages/sample/emit/cold_contexts.h"
#include "stages/sample/emit/nesting.h"
#include "stages/sample/merge.h"
#include "stages/sample/symbol_pool.h"
#include "stages/write/artefact.h"

namespace profuse::sample {

struct EmitOptions {
  std::optional<Encoding> encoding{};  // by default the inputs', or extbinary for any of LLVM's
  bool is_encoding_default = false;    // if so, a reader before LLVM 14 gets raw binary where that suffices
  // This is slow, so it is called only when the answer matters.
  std::function<bool()> is_for_llvm_before_14{};
  std::optional<bool> fold{};        // whether to fold discriminators; by default only for GCC's version 3
  unsigned discriminator_bits = 32;  // that a flow-sensitive profile keeps
  Nesting nesting = Nesting::as_given;
  bool keeps_base_profiles = false;
  bool wrap_counts = false;

  NameFilter filter{};
  u64 min_total = 0;                  // functions with a smaller total are dropped
  std::optional<double> min_share{};  // profile_merger's threshold, as a share of all totals
  u64 max_functions = saturated;
  u64 size_limit = 0;  // in bytes; 0 is none
  ColdContextOptions cold_contexts{};
  Thresholds thresholds{};
  bool folds_contexts_in_summary = true;

  binary::Layout layout{};
  bool keeps_flat_marks = true;
  bool keeps_vtables = true;
  bool keeps_symbol_lists = true;
  std::vector<std::string> extra_symbols{};
  bool wants_listing = false;  // the result as text, besides the output
};

// Returns the merge as a profile that `encoding` can hold, in the order in which it is written.
Profile finalise(Merged merged, Encoding encoding, const EmitOptions& options, SymbolPool& pool,
                 Diagnostics& diagnostics);

Artefact emit(Merged merged, const EmitOptions& options, SymbolPool& pool, Diagnostics& diagnostics);

}  // namespace profuse::sample
