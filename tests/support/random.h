#pragma once

#include <random>

#include "formats/common/integers.h"

namespace profuse::testing {

// Used through its raw numbers alone, which the standard fixes, so that a seed means the same everywhere.
using Random = std::mt19937_64;

}  // namespace profuse::testing
