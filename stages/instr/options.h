// The options for LLVM instrumentation and heap profiles.
#pragma once

#include "pipeline/cli/option_parser.h"
#include "pipeline/options.h"

namespace profuse::cli {

void declare_instr_options(OptionParser& table, MergeOptions& options);

// Those that say how raw profiles are read, for every command that reads them.
void declare_raw_options(OptionParser& table, MergeOptions& options);

// Those that find binaries, without which some raw profiles cannot be read at all.
void declare_binary_options(OptionParser& table, MergeOptions& options);

u32 parse_llvm_release(const std::string& text);

}  // namespace profuse::cli
