// The zlib streams that LLVM's formats embed.
#pragma once

#include <string>
#include <string_view>

#include "formats/common/error.h"

namespace profuse {

// Inflates a stream that says it holds `size` bytes. `place` and `what` describe it in errors.
std::string zlib_inflate(std::string_view stream, u64 size, Place place, const char* what);

std::string zlib_deflate(std::string_view plain);

}  // namespace profuse
