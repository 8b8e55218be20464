// Coverage as `show`, `diff` and the report give it.
#pragma once

#include "pipeline/cli/inspecting.h"
#include "pipeline/cli/json.h"

namespace profuse::cli {

Json totals_as_json(const Coverage& coverage);

// The totals, and the least covered source files.
std::string coverage_as_text(const Coverage& coverage, const InspectRequest& request);
Json coverage_as_json(const Coverage& coverage, const InspectRequest& request);

// The totals of both, and the lines that gained and lost coverage.
std::string change_as_text(const Coverage& before, const Coverage& after, const InspectRequest& request);
Json change_as_json(const Coverage& before, const Coverage& after, const InspectRequest& request);

}  // namespace profuse::cli
