// A rule that tells Make or Ninja what an output was made from.
#pragma once

#include <span>
#include <string>

#include "stages/common/diagnostics.h"

namespace profuse::cli {

// Returns the rule. Each dependency is also a target with no recipe, so that removing it rebuilds the output
// instead of causing an error. A path that cannot be escaped for both tools makes the output always out of
// date, with a warning.
std::string depfile_text(const std::string& output, std::span<const std::string> dependencies,
                         std::vector<Message>& warnings);

}  // namespace profuse::cli
