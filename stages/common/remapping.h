// Symbols to rename, from a file with "OLD NEW" on each line.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace profuse {

using Remapping = std::map<std::string, std::string, std::less<>>;

// Throws an Error unless the line has two names. The first line for a name counts.
void add_remapping(std::string_view line, Remapping& remapping);

}  // namespace profuse
