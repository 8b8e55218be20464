// Corrects counts with samples. A training run may miss code that is hot in production, and the compiler
// would then optimise it for size. So a function that is cold by its counters, but not by its samples, is
// scaled up or marked as warm or hot.
#pragma once

#include <optional>

#include "formats/instr/profile.h"
#include "stages/common/diagnostics.h"
#include "stages/common/thresholds.h"

namespace profuse::instr {

// A function of the sample profile, or a call that was inlined into one.
struct SampledBody {
  u64 name_hash = 0;
  u64 entries = 0;       // an estimate
  u64 largest_line = 0;  // of its own lines
  u32 depth = 0;         // 0 for a function
};

struct Samples {
  std::vector<SampledBody> bodies;  // each followed by those that were inlined into it
  std::vector<Cutoff> summary;
  bool has_unique_suffixes = false;  // some function's name has ".__uniq."
};

struct SupplementOptions {
  std::string path{};  // of the sample profile
  // The command sets these, since another family reads that file.
  std::optional<Samples> samples{};
  u64 min_counters = 10;
  float max_zero_share = 0.7F;  // with more zeros than this, a function is marked and not scaled
  u64 cold_count = 0;           // 0 to take it from the summary
};

// Every function hash must have just one record.
void supplement(Profile& profile, const Samples& samples, const SupplementOptions& options,
                const Thresholds& thresholds, Diagnostics& diagnostics);

}  // namespace profuse::instr
