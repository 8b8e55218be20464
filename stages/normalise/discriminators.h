// GCC's hierarchical discriminators. From the low end: a base (8 bits) that tells the statements of a line apart, a
// multiplicity (7) by which vectorising or unrolling divided the count, and the id of the copy (11).
//
// Both functions take a combined tree and leave one, and return how many positions and call sites they moved.
#pragma once

#include "formats/sample/profile.h"

namespace profuse::sample {

// Reduces each discriminator to its base, and adds what collides. It keeps every total and commutes with merging.
u64 fold(Body& root);

// Does what the producer of one profile should have done: multiplies by the multiplicity, takes the largest count of
// each copy, and folds. A call site's multiplicity applies to all that was inlined there.
u64 scale(Body& root);

}  // namespace profuse::sample
