#include "stages/common/parallel.h"

#include <algorithm>
#include <exception>
#include <mutex>

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include "stages/common/thread_sanitizer.h"

namespace profuse {
namespace {

thread_local unsigned loop_depth = 0;  // how many loop bodies this thread is inside

struct ParallelLoop {
  explicit ParallelLoop(const std::function<void(std::size_t)>& loop_body) : body(&loop_body) {}

  void run(std::size_t i) {
    const ForkJoin::Task task(tasks);
    ++loop_depth;
    try {
      (*body)(i);
    } catch (...) {
      const std::scoped_lock lock(mutex);
      if (!failure || i < first_failed) {
        first_failed = i;
        failure = std::current_exception();
      }
    }
    --loop_depth;
  }

  const std::function<void(std::size_t)>* body;
  ForkJoin tasks;
  std::mutex mutex;
  std::size_t first_failed = 0;
  std::exception_ptr failure;
};

}  // namespace

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) {
  if (count <= 1 || tbb::this_task_arena::max_concurrency() == 1) {
    serial_for(count, body);
    return;
  }
  ParallelLoop loop(body);
  // An inner loop shares the isolation of the outermost, so that whoever waits for that one can help with it.
  const auto iteration = [&loop](std::size_t i) PROFUSE_TASK_BODY { loop.run(i); };
  const auto run = [&] { tbb::parallel_for(std::size_t{0}, count, iteration); };
  loop.tasks.fork();
  if (loop_depth > 0) {
    run();
  } else {
    tbb::this_task_arena::isolate(run);
  }
  loop.tasks.join();
  if (loop.failure) std::rethrow_exception(loop.failure);
}

void parallel_for_batches(std::size_t count, std::size_t grain,
                          const std::function<void(std::size_t, std::size_t)>& body) {
  parallel_for((count + grain - 1) / grain,
               [&](std::size_t batch) { body(batch * grain, std::min(count, (batch + 1) * grain)); });
}

}  // namespace profuse
