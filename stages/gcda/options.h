// The settings for .gcda files. Only the drop-in for gcov-tool changes them.
#pragma once

#include <optional>
#include <string>

#include "formats/common/scale.h"

namespace profuse::gcda {

inline constexpr std::string_view family_name = "gcov instrumentation";
inline constexpr std::string_view suffix = ".gcda";

struct Options {
  std::string stream_directory{};  // in which a stream's relative paths start; empty for the root
  // At most one of these is set. They act on the result.
  std::optional<Scale> scale{};
  std::optional<u64> largest_arc_count{};  // scales the result to this
};

}  // namespace profuse::gcda
