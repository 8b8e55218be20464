// Options that several commands have.
#pragma once

#include "pipeline/cli/option_parser.h"
#include "pipeline/options.h"

namespace profuse::cli {

void declare_output(OptionParser& table, std::string& path);

void declare_family_choice(OptionParser& table, MergeOptions& options);

// How large a file may be, and how much of the machine a job may use.
void declare_resources(OptionParser& table, MergeOptions& options);

// Starts a section of options that only these families have a use for.
void family_group(OptionParser& table, const std::string& title, MergeOptions& options,
                  std::vector<std::string_view> families);

}  // namespace profuse::cli
