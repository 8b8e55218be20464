// The commands. Each returns the exit status, or throws an Error if its arguments are wrong.
#pragma once

#include "pipeline/cli/option_parser.h"
#include "pipeline/options.h"

namespace profuse::diag {
inline constexpr Diagnostic usage{"usage", "the command's --help says what it takes"};
}  // namespace profuse::diag

namespace profuse::cli {

// How the program was started.
struct Invocation {
  Arguments arguments;
  std::vector<std::string> response_files;
  Arguments command;  // what follows -- in collect
  // What the program's name implies: the options to start from, and a function that adjusts them after
  // parsing.
  MergeOptions defaults;
  std::function<void(MergeOptions&)> finish_options;
};

int merge_command(const Invocation& invocation);
int collect_command(const Invocation& invocation);
int show_command(const Invocation& invocation);
int diff_command(const Invocation& invocation);
int blame_command(const Invocation& invocation);
int merge_fdata_command(const Invocation& invocation);
int profile_merger_command(const Invocation& invocation);

}  // namespace profuse::cli
