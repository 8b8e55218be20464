// Identifies files that are not profiles that profuse reads, so that a message can say what they are.
#pragma once

#include <optional>
#include <string_view>

#include "formats/common/error.h"

namespace profuse::diag {
inline constexpr Diagnostic coverage_file{"coverage-file", "leave it out"};
}  // namespace profuse::diag

namespace profuse {

// Returns a message if the file has a sure sign of what it is. Text formats have no magic number, so this is
// also called after a reader has failed.
std::optional<Message> identify_foreign_file(std::string_view bytes);

// Whether the file is a program, an object, a static library or a compiler's notes on one.
bool is_build_product(std::string_view start);

// Returns the message for a file that no family recognises.
Message describe_foreign_file(std::string_view bytes);

}  // namespace profuse
