// Describes .gcda files by their arcs. The names of functions are in the .gcno files, so a function is called
// PATH:IDENT here.
#pragma once

#include "stages/common/diagnostics.h"
#include "stages/gcda/merge.h"
#include "stages/inspect/inspection.h"
#include "stages/inspect/tally.h"

namespace profuse::gcda {

Inspection inspect(Merged merged, const InspectOptions& wanted, Diagnostics& diagnostics);

// A path stands for all the functions of its file.
void tally(const Sum& file, Tally& tally);

}  // namespace profuse::gcda
