// Raw counters that no run can reach. The runtime dumps whatever is in the counters' memory, so a stray write
// in the program shows as an absurd count in an otherwise sound file.
#pragma once

#include "stages/instr/decode/raw.h"

namespace profuse::instr {

// Throws an Error for the first such counter, or else leaves each function that has one out of the run, with
// a warning. The run's values must have been read.
void check_counts(Run& run, const Kernels& kernels, bool skips_bad_functions, std::vector<Message>& warnings);

}  // namespace profuse::instr
