// Raw profiles of the largest programs that users bring. `names` are mangled names to build theirs from.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tests/support/random.h"

namespace profuse::testing {

// Returns the next file.
using Maker = std::function<std::string(Random& random, size_t functions)>;

// Runs of a browser: one function in twenty runs, and a tenth of those have call targets.
Maker giant_runs(const std::vector<std::string>& names);

// Two runs of each of a monorepo's tests. They share `functions` functions of a framework, one of which calls
// each binary's own, which are a tenth as many.
Maker suite_runs(const std::vector<std::string>& names);

}  // namespace profuse::testing
