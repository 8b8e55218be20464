// Symbols to rename, from a file with "OLD NEW" on each line.
#pragma once

#include <map>
#include <string>

namespace profuse {

using Remapping = std::map<std::string, std::string, std::less<>>;

}  // namespace profuse
