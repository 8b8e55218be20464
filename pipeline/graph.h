#pragma once

#include "pipeline/families.h"
#include "pipeline/options.h"
#include "pipeline/report.h"

namespace profuse {

// How many lanes a job with these options has.
size_t lane_count(const MergeOptions& options);

// Runs a merge from its inputs to its output. Every failure is in the report; nothing is printed.
Report run_merge(const MergeOptions& options, Families families = all_families(),
                 Progress* progress = nullptr);

}  // namespace profuse
