#include "stages/sample/emit/cold_contexts.h"

#include <iterator>

#include "formats/common/text.h"
#include "stages/sample/emit/edits.h"

namespace profuse::diag {
constexpr Diagnostic cold_contexts_merged{"cold-contexts-merged"};
constexpr Diagnostic cold_contexts_dropped{"cold-contexts-dropped", "", Topic::loss};
}  // namespace profuse::diag

namespace profuse::sample {
namespace {

// Returns how many contexts it shortened. Their attributes go, because they were about the whole context.
u64 keep_last_frames(Profile& profile, u64 frames) {
  const u64 shortened = edit_each(profile, [&](Function& function) {
    std::vector<Caller>& callers = function.callers;
    function.attributes = 0;
    if (callers.size() < frames) return 0;
    callers.erase(callers.begin(), callers.end() - static_cast<std::ptrdiff_t>(frames - 1));
    return 1;
  });
  combine_functions(profile);
  return shortened;
}

}  // namespace

void reduce_cold_contexts(Profile& profile, const ColdContextOptions& options, u64 threshold,
                          Diagnostics& diagnostics) {
  const auto is_cold = [&](const Function& function) { return function.total.saturating() < threshold; };
  Profile cold;
  for (Function& function : std::exchange(profile.functions, {}))
    (is_cold(function) ? cold : profile).functions.push_back(std::move(function));

  if (const u64 shortened = options.merges ? keep_last_frames(cold, options.frames) : 0) {
    diagnostics.detail(Message(diag::cold_contexts_merged, "cut {} with a total below {} to {}",
                               plural(shortened, "context"), threshold, plural(options.frames, "frame")));
  }
  std::ranges::move(cold.functions, std::back_inserter(profile.functions));
  combine_functions(profile);
  if (const u64 dropped = options.trims ? std::erase_if(profile.functions, is_cold) : 0) {
    diagnostics.note(Message(
        diag::cold_contexts_dropped, "dropped {} with a total below {}",
        plural(dropped, (profile.traits & trait::contexts) != 0 ? "context" : "function"), threshold));
  }
}

}  // namespace profuse::sample
