// The command lines of gcov-tool's merge, merge-stream and rewrite.
#pragma once

#include "pipeline/cli/response_files.h"
#include "stages/gcda/options.h"

namespace profuse::cli {

struct GcovToolRequest {
  enum class Action : u8 { merge, merge_stream, rewrite, help, version };

  Action action = Action::help;
  Arguments operands{};
  std::string output{};
  std::vector<Weight> weights{};
  gcda::Options scaling{};
  bool is_verbose = false;
};

// Throws an Error, which is an unknown_command for a subcommand that profuse does not have.
GcovToolRequest parse_gcov_tool_command_line(Arguments arguments);

}  // namespace profuse::cli
