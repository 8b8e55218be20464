#include "pipeline/memory.h"

#include "formats/common/text.h"
#include "pipeline/host.h"

namespace profuse::diag {
constexpr Diagnostic result_too_large{"result-too-large",
                                      "raise --max-memory, or merge fewer programs at once"};
}  // namespace profuse::diag

namespace profuse {
namespace {

unsigned threads_within(u64 limit, unsigned wanted) {
  constexpr u64 memory_for_a_thread = u64{16} << 20U;
  // A stack and a malloc arena take half of this, though they use little of it.
  constexpr u64 addresses_for_a_thread = u64{136} << 20U;
  const u64 room = std::min(limit / memory_for_a_thread, address_space() / addresses_for_a_thread);
  return static_cast<unsigned>(std::clamp<u64>(room, 1, wanted != 0 ? wanted : usable_processors()));
}

}  // namespace

MemoryPlan::MemoryPlan(const MergeOptions& options)
    : limit(options.max_memory ? *options.max_memory : usable_memory()),
      threads(threads_within(limit, options.threads)),
      side_by_side_level(limit / 2),
      ceiling{limit, saturating_add(limit, threads > 1 ? limit / 10 : 0), saturating_add(limit, limit / 8)},
      has_room_for_huge_pages(limit / threads >= u64{128} << 20U && address_space() == saturated),
      budgets{std::min(options.budgets.shared_cache, limit / 3),
              std::min(options.budgets.local_sums, limit / 8)},
      file_limit{options.expansion_limit, limit / 2},
      limits(options.limits) {
  limits.memory = std::min(limits.memory, file_limit.memory);
}

Error MemoryPlan::exceeded(u64 needed, u64 files) const {
  return Error(diag::result_too_large,
               "the merged profile does not fit in the {} of memory allowed: it needed at least {}, with {} "
               "finished; "
               "nothing was written",
               in_units(limit), in_units(needed), plural(files, "file"))
      .fatal();
}

}  // namespace profuse
