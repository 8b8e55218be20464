// What the stand-ins for lcov and for Bazel's report generator share.
#pragma once

#include "pipeline/options.h"
#include "stages/lcov/options.h"

namespace profuse::cli {

// A test that fails or has no coverage leaves an empty file, and the caller wants a report all the same.
inline void stand_in_for_tracefiles(MergeOptions& options) {
  options.only_family = lcov::family_name;
  options.policy.empty_files_are_silent = options.policy.allows_empty_result = true;
  options.policy.spares_old_output = false;
}

}  // namespace profuse::cli
