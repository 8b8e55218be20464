// A file of symbols to rename: "OLD NEW" on each line.
#pragma once

#include <map>
#include <string>

#include "stages/read/decompress.h"

namespace profuse {

using Remapping = std::map<std::string, std::string, std::less<>>;

// Blank lines and lines that start with # are passed over. The first line for a name counts.
Remapping read_remapping(const std::string& path, const SizeLimit& limit = {});

}  // namespace profuse
