// The commands. Each returns the exit status, or throws an Error if its arguments are wrong.
#pragma once

#include "pipeline/cli/response_files.h"

namespace profuse::cli {

int merge_command(const Arguments& arguments);

}  // namespace profuse::cli
