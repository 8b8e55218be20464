// The real llvm-profdata that the drop-in hides on PATH. It belongs to the toolchain that will read the
// output.
#pragma once

#include "pipeline/options.h"

namespace profuse::cli {

// Sets the defaults that depend on that toolchain's release, unless the options name one. The tool is run
// only if the inputs leave the choice of output open.
void follow_shadowed_llvm_profdata(MergeOptions& options);

}  // namespace profuse::cli
