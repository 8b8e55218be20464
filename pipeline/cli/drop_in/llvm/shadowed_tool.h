// The real llvm-profdata that the drop-in hides on PATH. It belongs to the toolchain that will read the
// output, and can do what profuse cannot.
#pragma once

#include "pipeline/cli/response_files.h"
#include "pipeline/options.h"

namespace profuse::cli {

// Sets the defaults that depend on that toolchain's release, unless the options name one. The tool is run
// only if the inputs leave the choice of output open.
void follow_shadowed_llvm_profdata(MergeOptions& options);

// Replaces this process with the real tool of this name, after a note that gives the reason. Returns if there
// is none, or if this process was itself started by a hand-over.
void hand_over(std::string_view name, Arguments arguments, const Message& reason);

}  // namespace profuse::cli
