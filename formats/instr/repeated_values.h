// A runtime counts each size once at a memory site, so a size that is listed twice is a sign of damage.
#pragma once

#include <span>

#include "formats/instr/profile.h"

namespace profuse::instr {

// Returns the first value that repeats a size at its site, or null. A site's values must be adjacent.
const FunctionValue* find_repeated_size(std::span<const FunctionValue> values);

Message repeated_size(std::string_view function, const SiteValue& value);

}  // namespace profuse::instr
