// lcov's settings, which come from its configuration file, from --rc and from options.
#pragma once

#include "pipeline/options.h"

namespace profuse::cli {

// Keys are spelt as in lcov 2, with no "lcov_" in front.
using LcovSettings = std::vector<std::pair<std::string, std::string>>;

// Adds KEY=VALUE. Returns false if the text has no equals sign.
bool add_setting(std::string_view text, LcovSettings& settings);

// Reads the named file, or if the name is empty the user's or the system's, if there is one.
LcovSettings read_lcovrc(const std::string& named);

// The release of the real lcov on PATH is asked for only where releases differ, since it is slow to start.
bool is_for_lcov_2();

struct LcovJob {
  MergeOptions options;
  bool fails_after_skipping = false;
};

// Starts from lcov's defaults. Throws an Error for a setting that would change the result in a way that
// profuse does not have, and passes over those that only concern capturing and genhtml.
void apply_settings(const LcovSettings& settings, LcovJob& job);

}  // namespace profuse::cli
