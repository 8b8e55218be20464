// Detects raw counters that are too large for any run to have reached. The runtime dumps whatever is in the
// counters' memory, so a stray write in the program shows as an absurd count in an otherwise sound file.
#pragma once

#include "stages/instr/decode/raw.h"

namespace profuse::instr {

// Throws an Error for the first such counter. With `skips_bad_functions`, it instead removes each function
// that has one from the run, with a warning. The run's values must have been read.
void check_counts(Run& run, const Kernels& kernels, bool skips_bad_functions, std::vector<Message>& warnings);

}  // namespace profuse::instr
