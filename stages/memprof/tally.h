// The counts of one heap profile, for `blame`: how many allocations each stack made. A function counts as run
// if it is anywhere on the stack.
#pragma once

#include "stages/inspect/tally.h"
#include "stages/memprof/normalise.h"

namespace profuse::memprof {

void tally(std::span<const ResolvedContext> contexts, const StackCache& stacks, Tally& tally);
void tally(std::span<const std::pair<Stack, Sites>> stacks, Tally& tally);

}  // namespace profuse::memprof
