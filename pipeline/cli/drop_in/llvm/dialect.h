// How llvm-profdata reads its command line, and what it answers to --help and --version.
#pragma once

#include "pipeline/cli/option_parser.h"

namespace profuse::cli {

// `release` is the one in the program's name, if it has any.
OptionParser::Dialect llvm_dialect(std::string_view command, std::optional<u32> release);

// Scripts take the first number for LLVM's version, so profuse's own comes after it.
std::string llvm_version_text(std::optional<u32> release);

std::string llvm_profdata_help();

// Turns each spelling of help, such as -help-hidden, into --help, and leaves any other argument as it is.
std::string with_plain_help(std::string argument);

}  // namespace profuse::cli
