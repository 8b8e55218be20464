// Parallel loops inside a stage.
#pragma once

#include <atomic>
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

// For a pass over `bytes` bytes at the speed of memory: calls body(first, size) for stretches of a few
// megabytes, which start at multiples of `unit`.
template <class Body>
void for_each_stretch(std::size_t bytes, std::size_t unit, const Body& body) {
  constexpr std::size_t usual_stretch = std::size_t{4} << 20U;
  if (bytes == 0) return;
  if (bytes <= 2 * usual_stretch) {
    body(0, bytes);
    return;
  }
  parallel_for_batches(bytes, usual_stretch / unit * unit,
                       [&](std::size_t first, std::size_t last) { body(first, last - first); });
}

// The same, and returns whether holds(first, size) was true for all.
template <class Holds>
bool all_stretches(std::size_t bytes, std::size_t unit, const Holds& holds) {
  std::atomic<bool> all_hold = true;
  for_each_stretch(bytes, unit, [&](std::size_t first, std::size_t size) {
    if (all_hold && !holds(first, size)) all_hold = false;
  });
  return all_hold;
}

}  // namespace profuse
