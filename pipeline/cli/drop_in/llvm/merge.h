// `llvm-profdata merge`.
#pragma once

#include "pipeline/cli/commands.h"

namespace profuse::cli {

int llvm_merge_command(const Invocation& common);

}  // namespace profuse::cli
