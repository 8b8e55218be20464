// Function names as they are in the source.
#pragma once

#include <string>
#include <string_view>

#include "formats/common/integers.h"

namespace profuse {

// Returns the part of a name that the linker knows. A profile may put a local function's file before it, and
// BOLT or a compiler a suffix after it.
std::string_view symbol_in(std::string_view name);

enum class Parameters : u8 { with, without };

// Demangles the C++ or Rust symbol in a name. Returns any other name unchanged, and one that would pass 64
// KiB.
std::string demangled(std::string_view name, Parameters parameters = Parameters::with);

}  // namespace profuse
