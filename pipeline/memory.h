// How a job divides its memory, and how it notices that there is not enough.
#pragma once

#include <optional>

#include "pipeline/options.h"
#include "stages/common/file.h"

namespace profuse {

// An eighth each goes to the shared cache, the threads' sums and the buffers that threads keep, and a quarter
// to larger files in flight. The rest is for the result.
struct MemoryPlan {
  MemoryPlan(const MergeOptions& options, size_t threads);

  u64 limit = 0;
  Budgets budgets;
  SizeLimit file_limit;
  Limits limits;
  u64 kept_buffers = 0;  // by each thread
  u64 lent_buffers = 0;
};

// Safe to use from any thread.
class MemoryWatch {
 public:
  explicit MemoryWatch(u64 limit);

  // Throws a fatal Error if the process has more memory than the limit.
  void check() const;

 private:
  u64 limit_;
  Descriptor statistics_;
};

}  // namespace profuse
