#pragma once

#include <string>
#include <string_view>

namespace profuse::yaml {

// Spells UTF-8 text so that any YAML reader takes it as that text: plain where that is safe, else quoted.
std::string quote(std::string_view text);

}  // namespace profuse::yaml
