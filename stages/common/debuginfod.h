// Fetching a binary by its build id, with elfutils' client and its environment variables.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace profuse {

enum class Artifact : bool { debug_info, executable };

// The file's path in the client's cache, or nothing if no server has it. Throws an Error if a server fails.
std::optional<std::string> fetch_from_debuginfod(std::string_view build_id, Artifact artifact);

}  // namespace profuse
