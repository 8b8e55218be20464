// The counts of one instrumentation or heap profile, for `blame`.
#pragma once

#include "stages/instr/decode.h"

namespace profuse::instr {

// `counts` and `stacks` are the thread's, as decode and normalise left them.
void tally(const DecodedFile& file, const ListedCounts& counts, const memprof::StackCache& stacks,
           Tally& tally);

}  // namespace profuse::instr
