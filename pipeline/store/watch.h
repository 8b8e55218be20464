// Collects whenever profiles have arrived, and sleeps otherwise.
#pragma once

#include "pipeline/store/collector.h"

namespace profuse::collect {

// Each batch rewrites a day's file, so files are left to gather for `delay`, unless `bytes` of them arrive
// sooner.
struct Pace {
  std::chrono::milliseconds delay{};
  u64 bytes = 0;
};

// Runs rounds until should_stop() holds, which is asked whenever the eventfd `wake` is signalled. It does not
// run a last one.
void watch(Collector& collector, std::span<const Spool> spools, Pace pace, int wake,
           const std::function<bool()>& should_stop);

}  // namespace profuse::collect
