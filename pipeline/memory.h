// The memory plan: every budget of a job, derived from its limit.
//
// Files go through side by side only while the process stays within half of the limit, and otherwise take
// turns. The other half is for the result to grow in. Budgets that depend on the size of the work are set by
// the stages, within those of the plan.
#pragma once

#include "pipeline/options.h"
#include "stages/common/memory_watch.h"

namespace profuse {

struct MemoryPlan {
  explicit MemoryPlan(const MergeOptions& options);

  // The error of a job that has outgrown the ceiling, after `files` inputs.
  [[nodiscard]] Error exceeded(u64 needed, u64 files) const;

  u64 limit = 0;
  unsigned threads = 1;  // as many of those asked for as the limit has room for
  u64 side_by_side_level = 0;
  // With several threads the job may pass the limit by a tenth, so that their stacks and scratch cannot fail
  // a job that fits on one.
  MemoryCeiling::Levels ceiling;
  bool has_room_for_huge_pages = false;
  Budgets budgets;
  SizeLimit file_limit;
  Limits limits;
};

}  // namespace profuse
