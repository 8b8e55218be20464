// Shrinks a profile by dropping or shortening the contexts that have few samples.
#pragma once

#include "formats/sample/profile.h"
#include "stages/common/diagnostics.h"

namespace profuse::sample {

struct ColdContextOptions {
  [[nodiscard]] bool is_set() const { return trims || merges; }

  bool trims = false;
  bool merges = false;
  u64 frames = 1;  // that a merged context keeps, counting its own function
};

// A context is cold if its total is below `threshold`. Merging cuts each to its last frames, and adds up
// those that are then equal. Trimming drops what is still cold and has not joined a context that is not.
void reduce_cold_contexts(Profile& profile, const ColdContextOptions& options, u64 threshold,
                          Diagnostics& diagnostics);

}  // namespace profuse::sample
