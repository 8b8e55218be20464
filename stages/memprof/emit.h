// The emit stage for heap profiles.
#pragma once

#include "stages/common/diagnostics.h"
#include "stages/memprof/merge.h"

namespace profuse::memprof {

struct EmitOptions {
  u32 version = 3;  // which clang 19, 22 and 23 all read
  bool full_schema = false;
};

// Returns the oldest LLVM release that reads a MemProf version.
u32 first_release_with(u32 version);

// Chooses the schema, scales down sums that overflow their fields, and reports what the output cannot hold.
Profile finalise(Merged merged, const EmitOptions& options, Diagnostics& diagnostics);

}  // namespace profuse::memprof
