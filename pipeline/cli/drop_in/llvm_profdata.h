// llvm-profdata, as its callers know it. Its commands are profuse's own, with other defaults.
#pragma once

#include "pipeline/cli/commands.h"

namespace profuse::cli {

// `program` is the name under which the process was started, which may end in a release such as -22.
void act_as_llvm_profdata(std::string_view program, std::string_view command, Invocation& invocation);

// These make the options that only llvm-profdata has an error that says so.
void refuse_llvm_merge_options(OptionParser& table);
void refuse_llvm_show_options(OptionParser& table);

}  // namespace profuse::cli
