#pragma once

#include "pipeline/family.h"
#include "pipeline/report.h"

namespace profuse {

// Runs a merge from its inputs to its output. Every failure is in the report; nothing is printed.
Report run_merge(const MergeOptions& options, MakeMergers families = make_mergers,
                 Progress* progress = nullptr);

}  // namespace profuse
