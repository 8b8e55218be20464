#include "stages/common/parallel.h"

#include <algorithm>
#include <exception>
#include <mutex>

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

namespace profuse {

void side_by_side(std::size_t count, const std::function<void(std::size_t)>& body) {
  if (count <= 1 || tbb::this_task_arena::max_concurrency() == 1) {
    one_by_one(count, body);
    return;
  }
  std::mutex mutex;
  std::size_t first_failed = count;
  std::exception_ptr failure;
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(std::size_t{0}, count, [&](std::size_t i) {
      try {
        body(i);
      } catch (...) {
        const std::scoped_lock lock(mutex);
        if (i < first_failed) {
          first_failed = i;
          failure = std::current_exception();
        }
      }
    });
  });
  if (failure) std::rethrow_exception(failure);
}

void in_batches(std::size_t count, std::size_t grain,
                const std::function<void(std::size_t, std::size_t)>& body) {
  side_by_side((count + grain - 1) / grain,
               [&](std::size_t batch) { body(batch * grain, std::min(count, (batch + 1) * grain)); });
}

}  // namespace profuse
