// Cutting a merged sample profile down to what GCC's encodings hold, and saying what that costs.
#pragma once

#include "formats/sample/encoding.h"
#include "stages/common/findings.h"
#include "stages/common/symbol_pool.h"

namespace profuse::sample {

// For every encoding but GCC's version 3.
void drop_files_and_timestamps(Profile& profile, Encoding encoding, SymbolPool& pool, Findings& findings);

// Drops positions and call sites whose line or discriminator needs more than 16 bits.
void drop_wide_locations(Profile& profile, Findings& findings);

// GCC 16 tells source files apart by their base names alone.
void check_base_names(const Profile& profile, Findings& findings);

}  // namespace profuse::sample
