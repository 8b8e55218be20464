// The real tool of a drop-in's name on PATH, which can do what profuse cannot.
#pragma once

#include <optional>

#include "formats/common/error.h"
#include "pipeline/cli/response_files.h"

namespace profuse::cli {

struct RealTool {
  // Returns the number that follows `label` in its version text.
  [[nodiscard]] std::optional<u32> number_after(std::string_view label) const;

  std::string path;
  std::string version_text;
};

enum class Search : u8 { anywhere, only_if_shadowed };

// Returns the next program of this name after profuse, or the first if profuse is not on PATH. This runs it.
std::optional<RealTool> find_real_tool(std::string_view name, Search search);

// Replaces this process with the real tool of this name, after a note that gives the reason if there is one.
// Returns if there is no such tool, or if this process was itself started by a hand-over.
void hand_over(std::string_view name, Arguments arguments, const std::optional<Message>& reason);

}  // namespace profuse::cli
