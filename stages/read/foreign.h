// Files that are no profiles of ours, named for what they are.
#pragma once

#include <optional>
#include <string_view>

#include "formats/common/error.h"

namespace profuse {

// If there is a sure sign. Text formats have no magic, so this is asked too when a reader has failed.
std::optional<Message> identify_foreign_file(std::string_view bytes);

// For a file that no family recognises.
Message describe_foreign_file(std::string_view bytes);

}  // namespace profuse
