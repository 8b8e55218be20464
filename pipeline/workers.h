// How many of a job's threads run.
//
// Threads beyond the processors are of use only while others wait for storage. Otherwise each of them just
// takes buffers of its own, and evicts the others' from the processor's cache. So they start only once reads
// are seen to wait.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

namespace profuse {

// Safe to use from any thread.
class Workers {
 public:
  Workers(unsigned threads, unsigned processors);

  // Calls work() in an arena that has a slot for each thread.
  template <class Work>
  void execute(const Work& work) {
    arena_.execute(work);
  }

  // A pipe may keep its thread waiting for any length of time.
  void add_for_pipes(size_t pipes);
  void note_read(bool has_waited);

 private:
  void allow(size_t running);

  size_t threads_;
  std::atomic<size_t> running_ = 0;
  std::mutex mutex_;
  size_t recent_waits_ = 0;
  std::unique_ptr<tbb::global_control> limit_;
  tbb::task_arena arena_;
};

}  // namespace profuse
