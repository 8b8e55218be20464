#include "stages/sample/summary.h"

#include "stages/sample/emit/edits.h"

namespace profuse::sample {

Summary summary_of(const Profile& profile, bool folds_contexts) {
  if ((profile.traits & trait::contexts) == 0 || !folds_contexts) return summarise(profile, parallel_for);
  Profile flat{.functions = profile.functions};
  for (Function& function : flat.functions) {
    function.callers.clear();
    for_each_body(function, [](Body& body) { body.checksum = 0; });
  }
  combine_functions(flat);
  return summarise(flat, parallel_for);
}

u64 estimate_entries(const Body& body) {
  const auto position = std::ranges::find(body.counts, Kind::position, &Count::kind);
  u64 entries = 0;
  if (position != body.counts.end() &&
      (body.callees.empty() || position->location < body.callees.front().call_site)) {
    entries = position->sum.saturating();
  } else {
    for (const Body& callee : body.callees) {
      if (callee.call_site == body.callees.front().call_site) add_to(entries, estimate_entries(callee));
    }
  }
  return entries == 0 && body.total.saturating() > 0 ? 1 : entries;
}

u64 estimate_entries(const Function& function, u32 traits) {
  const u64 head = function.head.saturating();
  return (traits & trait::contexts) != 0 && head > 0 ? head : estimate_entries(function);
}

PositionStats stats_of(const Body& root) {
  PositionStats stats;
  for_each_body(root, [&](const Body& body) {
    for (const Count& count : body.counts) {
      if (count.kind != Kind::position) continue;
      add_to(stats.sum, count.sum.saturating());
      stats.largest = std::max(stats.largest, count.sum.saturating());
    }
  });
  return stats;
}

}  // namespace profuse::sample
