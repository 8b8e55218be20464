// Chooses one shape for each path, and says what is odd about a tree.
#pragma once

#include "stages/common/diagnostics.h"
#include "stages/gcda/merge.h"
#include "stages/write/artefact.h"

namespace profuse::gcda {

// Adds each sum that has placeholders to one of its path that has the functions, and puts each path's best
// sum first: that with the most runs, then the largest stamp, then the smallest shape.
void rank_shapes(Merged& merged);

// Reports each sum that does not match the first of its path.
void report_conflicts(const Merged& merged, Severity severity, Diagnostics& diagnostics);
// Leaves only the first sum of each path, and returns the files of the others.
std::vector<Outvoted> take_outvoted(Merged& merged);
// Warns of stamps that differ, and of paths that look as if they should have matched.
void report_oddities(const Merged& merged, Diagnostics& diagnostics);

}  // namespace profuse::gcda
