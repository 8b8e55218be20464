// Drops what an encoding cannot hold from a merged sample profile, and reports the loss.
#pragma once

#include "formats/sample/encoding.h"
#include "stages/common/diagnostics.h"
#include "stages/sample/symbol_pool.h"

namespace profuse::sample {

// Drops source files and timestamps, which only GCC's version 3 holds, and adds up symbols that differed only
// in their files.
void drop_files_and_timestamps(Profile& profile, Encoding encoding, SymbolPool& pool,
                               Diagnostics& diagnostics);

// Drops the rest of what the encoding lacks. Throws an Error if what is left would mislead a compiler.
void fit_to(Encoding encoding, Profile& profile, bool keeps_vtables, Diagnostics& diagnostics);

}  // namespace profuse::sample
