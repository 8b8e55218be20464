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

// Returns the options for reading a profile that an option names. They keep what says how to read any input.
MergeOptions for_side_job(MergeOptions options, std::vector<Input> inputs, Product product);

}  // namespace profuse
