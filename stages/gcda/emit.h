// Makes the tree of .gcda files.
#pragma once

#include "stages/common/diagnostics.h"
#include "stages/gcda/merge.h"
#include "stages/gcda/options.h"
#include "stages/write/artefact.h"

namespace profuse::gcda {

// A path with several shapes is an error, unless the job `may_outvote` files.
Artefact emit(Merged merged, const Options& options, bool may_outvote, Diagnostics& diagnostics);

}  // namespace profuse::gcda
