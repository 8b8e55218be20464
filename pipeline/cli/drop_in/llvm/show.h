// `llvm-profdata show`.
#pragma once

#include "pipeline/cli/commands.h"

namespace profuse::cli {

int llvm_show_command(const Invocation& invocation);

}  // namespace profuse::cli
