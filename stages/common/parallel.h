// Parallel loops inside a stage.
#pragma once

#include <cstddef>
#include <functional>

#include "formats/common/for_each.h"

namespace profuse {

// A ForEach that idle threads help with. While it waits, the calling thread takes no work from outside the
// outermost such loop, so it may hold its own scratch across the call; but a body must hold no lock across an
// inner loop. If bodies throw, the exception of the lowest index comes out.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body);

// Like parallel_for, for items too small to be a task each: body(first, last) gets up to `grain` of them.
void parallel_for_batches(std::size_t count, std::size_t grain,
                          const std::function<void(std::size_t, std::size_t)>& body);

}  // namespace profuse
