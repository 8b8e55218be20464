// --supplement-instr-with-sample, for which one family needs what another has read.
#pragma once

#include "pipeline/options.h"

namespace profuse::cli {

// Returns an empty string if the option was not given.
const std::string& supplement_path(const MergeOptions& options);

// Reads that file into the options, if the job makes a profile. Throws an Error if the file is bad.
void read_supplement(MergeOptions& options);

}  // namespace profuse::cli
