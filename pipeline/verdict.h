// The checks that decide, once every input has been seen, whether a job goes on to write its output. Each
// failure is an error in `diagnostics`.
#pragma once

#include "pipeline/cohorts.h"
#include "pipeline/options.h"
#include "pipeline/statistics.h"

namespace profuse {

// Adds an error if more was skipped than --max-skipped allows.
void check_limit(const partial::Manifest& manifest, const FailurePolicy& failure_policy,
                 Diagnostics& diagnostics);

void check_losses(const Statistics& statistics, const MergeOptions& options, Diagnostics& diagnostics);

void check_inputs_agree(const Statistics& statistics, Diagnostics& diagnostics);

void check_options_apply(const MergeOptions& options, std::string_view family, Diagnostics& diagnostics);

// Warns of each --binary-id that nothing has. A shard may well lack one.
void check_builds_were_found(Cohorts& cohorts, const MergeOptions& options, Diagnostics& diagnostics);

}  // namespace profuse
