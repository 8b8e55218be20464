// Makes the merged tracefile.
#pragma once

#include "stages/lcov/merge.h"

namespace profuse::lcov {

Artefact emit(Merged merged, const Options& options, Diagnostics& diagnostics);

}  // namespace profuse::lcov
