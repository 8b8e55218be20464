// Choosing the temporal traces to write.
#pragma once

#include "stages/common/diagnostics.h"
#include "stages/instr/merge/trace_sampler.h"

namespace profuse::instr {

// Truncates the traces, draws their sample, and notes what that left out.
Traces sample_traces(const TraceSums& sums, const TraceLimits& limits, Diagnostics& diagnostics);

}  // namespace profuse::instr
