// Choosing the indexed version to write.
#pragma once

#include <optional>

#include "stages/common/findings.h"
#include "stages/merge/instr_sums.h"

namespace profuse::instr {

// The version that `release` reads, or else the one that suits the inputs' compilers and holds all their
// content.
u32 choose_version(const Merged& merged, bool has_heap, std::optional<u32> release, Findings& findings);

}  // namespace profuse::instr
