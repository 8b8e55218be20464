// Options that several commands have.
#pragma once

#include "pipeline/cli/option_parser.h"
#include "pipeline/options.h"

namespace profuse::cli {

void declare_output(OptionGroup& group, std::string& path);

void declare_filters(OptionGroup& group, Selection& selection);

// The options that name and choose inputs.
struct InputOptions {
  void declare(OptionGroup& group, MergeOptions& options);
  // Adds the inputs that the lists name.
  void read_lists(MergeOptions& options) const;

  std::vector<Input> weighted{};
  std::vector<std::string> lists{};
};

// Declares the flags that restrict a command to one family.
void declare_selectors(OptionGroup& group, MergeOptions& options);

// Declares every family's own options for the command, in sections of their own.
void declare_family_options(OptionTable& table, MergeOptions& options, Command command);

// Declares those of the families' options of merge that act on inputs.
void declare_input_options(OptionTable& table, MergeOptions& options);

// Gives each option that names a list file the lines of that file.
void read_option_files(std::span<const OptionParser::ListFile> files, const MergeOptions& options);

unsigned parse_thread_count(Text text);

// Declares the options that limit a file's size, and how much of the machine a job may use.
void declare_resources(OptionTable& table, MergeOptions& options);

// What --roots implies: the command takes only the family that has roots.
void choose_roots(MergeOptions& options);

}  // namespace profuse::cli
