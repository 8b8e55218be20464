#pragma once

#include "stages/bolt/merge/fdata.h"
#include "stages/bolt/merge/yaml.h"
#include "stages/inspect/inspection.h"

namespace profuse::bolt {

// A function's counts are those of the lines that start in it.
Inspection inspect(const MergedFdata& merged, const InspectOptions& options);

// A function's counts are those of its blocks' successors, calls and events.
Inspection inspect(const MergedYaml& merged, const InspectOptions& options);

}  // namespace profuse::bolt
