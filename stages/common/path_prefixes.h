// The rules of --path-prefix-map, which let builds in different directories agree on their source files.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "stages/common/option_table.h"

namespace profuse {

// Pairs of OLD and NEW prefix. A prefix matches whole components of a path, and the last that matches is
// used.
using PathPrefixes = std::vector<std::pair<std::string, std::string>>;

void declare_path_prefixes(OptionTable& table, PathPrefixes& prefixes);

// Below a Windows directory, the backslashes become slashes unless NEW has one.
std::string map_path(std::string_view path, const PathPrefixes& prefixes);

}  // namespace profuse
