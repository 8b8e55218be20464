#pragma once

#include <string>
#include <string_view>

namespace profuse::yaml {

// Returns UTF-8 text as a scalar that any YAML reader reads back unchanged: plain if that is safe, else
// quoted.
std::string quote(std::string_view text);

}  // namespace profuse::yaml
