// Decides which entries of a merged sample profile are the same function, which depends on all the inputs.
#pragma once

#include "stages/common/diagnostics.h"
#include "stages/sample/symbol_pool.h"

namespace profuse::sample {

// Gives each symbol that is known only by its hash the name that another input had for it, if any had.
void name_hashed_symbols(Profile& profile, SymbolPool& pool);

// Resolves conflicts between bodies of one function with different probe checksums: the larger total wins,
// then the smaller checksum. A body with no checksum is added to the winner.
void finalise_checksums(Profile& profile, Diagnostics& diagnostics);

}  // namespace profuse::sample
