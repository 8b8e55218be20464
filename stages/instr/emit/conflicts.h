// The choices that a merge puts off to its end, so that they depend on content and never on order.
#pragma once

#include <span>

#include "formats/instr/profile.h"
#include "stages/common/diagnostics.h"

namespace profuse::instr {

// Makes one record of all `shapes` of a name and function hash, and warns if they conflict. The number of
// counters is chosen first; then, among the shapes that have it, the bitmap and each kind of value site. Each
// time the larger total wins, then the greater length.
Record finalise_shapes(std::span<Record> shapes, Diagnostics& diagnostics);

// Caps the counts, orders each site's values hottest first, and keeps as many of them as a site can hold.
void apply_limits(Record& record, Diagnostics& diagnostics);

}  // namespace profuse::instr
