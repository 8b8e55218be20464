// Fetching a binary by its build id, with elfutils' client and its environment variables.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/common/diagnostic.h"

namespace profuse::diag {
inline constexpr Diagnostic debuginfod_error{"debuginfod-error",
                                             "try again later, or check DEBUGINFOD_URLS; credentials go in "
                                             "the file that DEBUGINFOD_HEADERS_FILE names",
                                             Topic::loss};
}  // namespace profuse::diag

namespace profuse {

enum class DebugFileKind : bool { debug_info, executable };

// Returns the file's path in the client's cache, or nothing if every server says that it has no such file.
// Any other failure throws a fatal Error, which is a debuginfod_error if a server was reached but did not
// deliver.
std::optional<std::string> fetch_from_debuginfod(std::string_view build_id, DebugFileKind kind);

}  // namespace profuse
