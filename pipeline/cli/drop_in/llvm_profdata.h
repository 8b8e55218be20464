// The drop-in for llvm-profdata, which runs profuse's own commands with other defaults.
#pragma once

#include "pipeline/cli/commands.h"

namespace profuse::cli {

// `program` is the name under which the process was started, which may end in a release such as -22.
void act_as_llvm_profdata(std::string_view program, std::string_view command, Invocation& invocation);

// These make each option that only llvm-profdata has fail with a message that it is not supported.
void refuse_llvm_merge_options(OptionParser& table);
void refuse_llvm_show_options(OptionParser& table);

}  // namespace profuse::cli
