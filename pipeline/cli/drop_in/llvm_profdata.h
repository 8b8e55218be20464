// The drop-in for llvm-profdata, which runs profuse's own commands with that tool's defaults and words.
#pragma once

#include "pipeline/cli/commands.h"

namespace profuse::cli {

// `program` is the name under which the process was started, which may end in a release such as -22. `words`
// are its arguments as they were given.
int llvm_profdata_command(std::string_view program, const Arguments& words, Invocation invocation);

// Makes each option that only llvm-profdata has fail with a message that it is not supported.
void refuse_llvm_merge_options(OptionParser& table);

// Warns of each option of llvm-profdata's merge that was given without one that it needs.
void warn_of_idle_llvm_options(const OptionParser& table);

}  // namespace profuse::cli
