// Choosing the temporal traces to write.
#pragma once

#include "stages/common/diagnostics.h"
#include "stages/instr/merge/provenance.h"

namespace profuse::instr {

struct TraceLimits {
  u64 traces = 100;
  u64 length = 10'000;
};

// Truncates the traces, and returns a sample in which every copy of every trace has the same chance. The draw
// uses a hash of the content, so the order of the inputs plays no part.
Traces sample_traces(const TraceSums& sums, const TraceLimits& limits, Diagnostics& diagnostics);

}  // namespace profuse::instr
