#pragma once

#include "stages/inspect/inspection.h"
#include "stages/sample/emit.h"

namespace profuse::sample {

// A function's counts are its positions, at every depth.
Inspection inspect(Merged merged, const InspectOptions& options, SymbolPool& pool, Diagnostics& diagnostics);

}  // namespace profuse::sample
