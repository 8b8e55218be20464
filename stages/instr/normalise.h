// The normalise stage for instrumentation profiles.
#pragma once

#include "stages/instr/decode/raw.h"

namespace profuse::instr {

// Leaves every run's slots as u64 counts in the host's byte order, and its call and vtable targets as name
// hashes. Counters that already have that form are not copied.
void normalise(RawFile& file);

}  // namespace profuse::instr
