// Finds what a user meant by a mistyped word.
#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace profuse::cli {

// Returns the name that is nearest to `typed`, if one is near: it differs in a few letters, or has `typed` as
// a part. Letter case does not count. Among equally near names the first wins.
std::optional<std::string_view> nearest_name(std::string_view typed, std::span<const std::string_view> names);

}  // namespace profuse::cli
