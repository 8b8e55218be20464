#include "stages/common/parallel.h"

#include <algorithm>
#include <exception>
#include <mutex>

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

namespace profuse {

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) {
  if (count <= 1 || tbb::this_task_arena::max_concurrency() == 1) {
    serial_for(count, body);
    return;
  }
  thread_local unsigned depth = 0;  // how many bodies this thread is inside
  std::mutex mutex;
  std::size_t first_failed = count;
  std::exception_ptr failure;
  const auto loop = [&] {
    tbb::parallel_for(std::size_t{0}, count, [&](std::size_t i) {
      ++depth;
      try {
        body(i);
      } catch (...) {
        const std::scoped_lock lock(mutex);
        if (i < first_failed) {
          first_failed = i;
          failure = std::current_exception();
        }
      }
      --depth;
    });
  };
  // An inner loop shares the isolation of the outermost, so that whoever waits for that can help with it.
  if (depth > 0) {
    loop();
  } else {
    tbb::this_task_arena::isolate(loop);
  }
  if (failure) std::rethrow_exception(failure);
}

void parallel_for_batches(std::size_t count, std::size_t grain,
                          const std::function<void(std::size_t, std::size_t)>& body) {
  parallel_for((count + grain - 1) / grain,
               [&](std::size_t batch) { body(batch * grain, std::min(count, (batch + 1) * grain)); });
}

}  // namespace profuse
