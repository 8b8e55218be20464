// Orders functions for the linker, so that a program touches few pages while it starts.
#pragma once

#include <span>

#include "formats/instr/profile.h"

namespace profuse::instr {

// Returns the name hash of each function that the traces have. The traces' weights play no part.
std::vector<u64> order_functions(std::span<const Trace> traces);

// Replays each trace on functions in this order, and adds up how many pages it has touched after each step.
// So an early page fault costs more than a late one.
u64 page_fault_area(std::span<const u64> order, std::span<const Trace> traces);

}  // namespace profuse::instr
