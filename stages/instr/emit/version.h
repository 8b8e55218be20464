// Choosing the indexed version to write.
#pragma once

#include <functional>
#include <optional>

#include "stages/common/diagnostics.h"
#include "stages/instr/merge.h"

namespace profuse::instr {

// Finds the release of the toolchain that will read the output. That is slow, so it is called only if the
// inputs leave the version open.
using InstalledRelease = std::function<std::optional<u32>()>;

// Returns the version that `release` reads. With no release, it returns the version that suits the inputs'
// compilers and holds all their content.
u32 choose_version(const Merged& merged, bool has_heap, std::optional<u32> release,
                   const InstalledRelease& installed, Diagnostics& diagnostics);

}  // namespace profuse::instr
