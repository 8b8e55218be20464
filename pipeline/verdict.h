// The checks that decide, once every input has been seen, whether a job goes on to write its output. Each
// failure is an error in `diagnostics`.
#pragma once

#include "pipeline/options.h"
#include "pipeline/statistics.h"

namespace profuse {

void check_losses(const Statistics& statistics, const MergeOptions& options, Diagnostics& diagnostics);

void check_inputs_agree(const Statistics& statistics, Diagnostics& diagnostics);

void check_options_apply(const MergeOptions& options, std::string_view family, Diagnostics& diagnostics);

}  // namespace profuse
