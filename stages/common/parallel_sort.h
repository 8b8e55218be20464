// Sorting on all of a job's threads.
#pragma once

#include <algorithm>

#include <tbb/parallel_sort.h>
#include <tbb/task_arena.h>

namespace profuse {

template <class Range, class IsBefore>
void parallel_sort(Range& range, const IsBefore& is_before) {
#ifdef PROFUSE_THREAD_SANITIZER
  // The sort's tasks are all inside oneTBB, where their ordering cannot be annotated.
  std::sort(range.begin(), range.end(), is_before);
#else
  // As in parallel_for, the waiting thread must not pick up another file.
  tbb::this_task_arena::isolate([&] { tbb::parallel_sort(range, is_before); });
#endif
}

}  // namespace profuse
