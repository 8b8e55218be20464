#pragma once

#include "pipeline/options.h"
#include "pipeline/report.h"

namespace profuse {

// Runs a merge from its inputs to its output. Every failure is in the report; nothing is printed.
Report run_merge(const MergeOptions& options);

}  // namespace profuse
