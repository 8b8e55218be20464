// The emit stage for heap profiles.
#pragma once

#include "stages/common/diagnostics.h"
#include "stages/memprof/merge.h"

namespace profuse::memprof {

struct EmitOptions {
  u32 version = 3;  // which clang 19, 22 and 23 all read
  bool full_schema = false;
};

// The oldest LLVM that reads a version.
u32 first_release_with(u32 version);

// Chooses the schema, makes the sums fit it, and says what the version cannot hold.
Profile finalise(Merged merged, const EmitOptions& options, Diagnostics& diagnostics);

}  // namespace profuse::memprof
