// GCC's hierarchical discriminators. From the low end: a base (8 bits) that tells the statements of a line
// apart, a multiplicity (7) by which vectorising or unrolling divided the count, and the id of the copy (11).
//
// These functions take a tree that has been through combine(), and leave it combined. They return how many
// positions and call sites they changed.
#pragma once

#include "stages/sample/merge.h"

namespace profuse::sample {

// Reduces each discriminator to its base, and adds up the counts that then share a location. This keeps every
// total, and commutes with merging.
u64 fold(Body& root);
u64 fold(std::vector<Caller>& callers);

// Does what the producer of one profile should have done: multiplies by the multiplicity, takes the largest
// count of each copy, and folds. A call site's multiplicity applies to all that was inlined there.
u64 scale(Body& root);

// LLVM's flow-sensitive discriminators have more bits for each pass of the code generator. This keeps the low
// `bits` of them, and adds up the counts that then share a location. It leaves other profiles as they are.
void keep_discriminator_bits(Profile& profile, unsigned bits);

// Returns one file's functions, with scale() applied to each.
Merged scaled(const Records& records, std::span<const Symbol* const> symbols);

}  // namespace profuse::sample
