#pragma once

#include "pipeline/report.h"
#include "stages/family.h"

namespace profuse {

// Runs a merge from its inputs to its output. Every failure is in the report; nothing is printed.
Report run_merge(const MergeOptions& options, MakeMergers families = make_mergers,
                 Progress* progress = nullptr);

}  // namespace profuse
