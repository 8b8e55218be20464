#pragma once

#include "pipeline/families.h"
#include "pipeline/options.h"
#include "pipeline/report.h"

namespace profuse {

// Runs a merge from its inputs to its output. Every failure is in the report; nothing is printed.
Report run_merge(const MergeOptions& options, Families families = all_families(),
                 Progress* progress = nullptr);

}  // namespace profuse
