// Whether a job goes on to its output, once every input has been seen. Each objection is an error in
// `findings`.
#pragma once

#include "pipeline/options.h"
#include "pipeline/tally.h"

namespace profuse {

void check_losses(const Tally& tally, const MergeOptions& options, Findings& findings);

void check_inputs_agree(const Tally& tally, Findings& findings);

void check_options_apply(const MergeOptions& options, std::string_view family, Findings& findings);

}  // namespace profuse
