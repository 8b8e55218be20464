// The options for sample profiles.
#pragma once

#include "pipeline/cli/option_parser.h"
#include "pipeline/options.h"

namespace profuse::cli {

void declare_sample_options(OptionParser& table, MergeOptions& options);

// Throws an Error if another was chosen already.
void choose_encoding(sample::Encoding encoding, MergeOptions& options);

// 1, 2, 3, or 407* in any of its spellings.
sample::Encoding parse_gcov_version(const std::string& text);

}  // namespace profuse::cli
