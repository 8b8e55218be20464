// Tells ThreadSanitizer of the ordering that oneTBB provides. The packaged library is not instrumented, so
// without these calls every task would seem to race with the code that started it. They are empty in other
// builds.
#pragma once

#ifdef PROFUSE_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
// Marks a lambda that oneTBB runs as a task. It reads its captures before it can call happens_after, so it
// must do nothing but pass them on to a function that does.
#define PROFUSE_TASK_BODY __attribute__((no_sanitize("thread")))
#else
#define PROFUSE_TASK_BODY
#endif

namespace profuse {

// What this thread has done so far is ordered before whatever follows a later happens_after(token).
inline void happens_before([[maybe_unused]] void* token) {
#ifdef PROFUSE_THREAD_SANITIZER
  __tsan_release(token);
#endif
}

inline void happens_after([[maybe_unused]] void* token) {
#ifdef PROFUSE_THREAD_SANITIZER
  __tsan_acquire(token);
#endif
}

// The ordering around a set of tasks: each starts after fork(), and ends before join(). The tasks are not
// ordered among themselves, so a race between two of them is still found.
class ForkJoin {
 public:
  // For the length of one task.
  class Task {
   public:
    explicit Task(ForkJoin& tasks) : tasks_(&tasks) { happens_after(&tasks.forked_); }
    Task(const Task&) = delete;
    Task& operator=(const Task&) = delete;
    Task(Task&&) = delete;
    Task& operator=(Task&&) = delete;
    ~Task() { happens_before(&tasks_->joined_); }

   private:
    ForkJoin* tasks_;
  };

  void fork() { happens_before(&forked_); }
  void join() { happens_after(&joined_); }

 private:
  // Only their addresses are used.
  long forked_ = 0;
  long joined_ = 0;
};

}  // namespace profuse
