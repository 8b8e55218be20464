// Conflicts and limits are resolved after the merge, so that the result depends on the inputs' content and
// never on their order.
#pragma once

#include <span>

#include "formats/instr/profile.h"
#include "stages/common/diagnostics.h"

namespace profuse::instr {

// Combines all `shapes` (records with one name and function hash) into one record, and warns if they
// conflict. The number of counters is chosen first. Then, among the shapes that have that number, the bitmap
// and each kind of value site are chosen. Each time the larger total wins, then the greater length.
Record finalise_shapes(std::span<Record> shapes, Diagnostics& diagnostics);

// Caps the counts, orders each site's values hottest first, and keeps as many of them as a site can hold.
void apply_limits(Record& record, Diagnostics& diagnostics);

}  // namespace profuse::instr
