// The commands. Each returns the exit status, or throws an Error if its arguments are wrong.
#pragma once

#include "pipeline/cli/option_parser.h"
#include "pipeline/options.h"

namespace profuse::diag {
inline constexpr Diagnostic usage{"usage", "the command's --help says what it takes"};
inline constexpr Diagnostic unknown_command{"unknown-command", "`profuse --help` lists the commands"};
}  // namespace profuse::diag

namespace profuse::cli {

using Describe = std::function<void(const Help&, const OptionTable&)>;

// How the program was started.
struct Invocation {
  // Parses the arguments for a command that has declared its options; see OptionParser::parse_or_explain.
  std::optional<Arguments> parse(OptionParser& table, const Help& help) const {
    if (adapt_parser) adapt_parser(table);
    if (!describe) return table.parse_or_explain(arguments, help);
    table.declare_help_options(help);
    describe(help, table);
    return std::nullopt;
  }

  Arguments arguments;
  std::vector<std::string> response_files;
  Arguments command;  // what follows -- in collect
  // What the program's name implies: the options to start from, and what to do before parsing, after it, and
  // once the lists of inputs have been read.
  MergeOptions defaults;
  std::function<void(OptionParser&)> adapt_parser;
  std::function<void(MergeOptions&)> finish_options;
  std::function<void(const MergeOptions&)> check_inputs;
  // If this is set, a command only shows it its help and its options, and does not run.
  Describe describe;
};

struct Subcommand {
  std::string_view name;
  std::string_view summary;
  int (*run)(const Invocation& invocation);
};

// In the order of the help.
std::span<const Subcommand> subcommands();
// Returns null if there is none of this name.
const Subcommand* find_subcommand(std::string_view name);

// Shows `take` the command's help and options, and runs nothing.
void describe(const Subcommand& command, Describe take);

// Runs the command with this name. Throws an Error if there is none.
int run_command(const std::string& name, const Invocation& invocation);

int merge_command(const Invocation& invocation);
int collect_command(const Invocation& invocation);
int show_command(const Invocation& invocation);
int diff_command(const Invocation& invocation);
int blame_command(const Invocation& invocation);
int overlap_command(const Invocation& invocation);
int order_command(const Invocation& invocation);
int merge_fdata_command(const Invocation& invocation);
int profile_merger_command(const Invocation& invocation);
int lcov_command(const Invocation& invocation);
// `name` is the one under which the program was started.
int gcov_tool_command(std::string_view name, const Invocation& invocation);

// Bazel names no command, so its flags tell.
bool is_bazel_generator_call(const Arguments& arguments);
int bazel_generator_command(Invocation invocation);

}  // namespace profuse::cli
