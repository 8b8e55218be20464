// The commands. Each returns the exit status, or throws an Error if its arguments are wrong.
#pragma once

#include "pipeline/cli/option_table.h"
#include "pipeline/options.h"

namespace profuse::cli {

int merge_command(const Arguments& arguments);
int merge_fdata_command(const Arguments& arguments);
int profile_merger_command(const Arguments& arguments);

// The option that every merging command has.
void declare_output(OptionTable& table, MergeOptions& options);

}  // namespace profuse::cli
