#include "stages/memprof/emit.h"

#include "formats/common/text.h"

namespace profuse::diag {
constexpr Diagnostic contexts_dropped{"contexts-dropped", "", Topic::loss};
constexpr Diagnostic histograms_dropped{"histograms-dropped", "", Topic::loss};
constexpr Diagnostic heap_fields_dropped{"heap-fields-dropped", "to keep them, pass --memprof-full-schema",
                                         Topic::loss};
constexpr Diagnostic heap_extras_dropped{"heap-extras-dropped", "to keep them, pass --memprof-version=4",
                                         Topic::loss};
constexpr Diagnostic heap_counter_overflow{"heap-counter-overflow", "", Topic::saturation};
}  // namespace profuse::diag

namespace profuse::memprof {
namespace {

void report_losses(const Merged& merged, const Schema& schema, u32 version, Diagnostics& diagnostics) {
  const Extras& extras = merged.extras;
  if (extras.lost_contexts > 0) {
    diagnostics.detail(Message(diag::contexts_dropped,
                               "dropped {} that lay wholly in code without debug info",
                               plural(extras.lost_contexts, "allocation context")));
  }
  if (extras.histograms > 0) {
    diagnostics.detail(Message(diag::histograms_dropped, "an indexed profile has no place for the inputs' {}",
                               plural(extras.histograms, "access histogram")));
  }
  if (const size_t dropped = (extras.written_schema & ~schema).count(); dropped > 0) {
    diagnostics.warn(Message(diag::heap_fields_dropped,
                             "dropped {} of the YAML inputs that compilers do not use",
                             plural(dropped, "field")));
  }
  const bool has_callees = std::ranges::any_of(merged.stacks, [](const auto& stack) {
    return std::ranges::any_of(stack.second.calls, [](const auto& call) { return !call.second.empty(); });
  });
  for (const auto& [is_present, what] :
       {std::pair{has_callees, "callee GUIDs"}, {!extras.data.empty(), "data accesses"}}) {
    if (!is_present || version >= 4) continue;
    diagnostics.warn(
        Message(diag::heap_extras_dropped, "the {} are dropped: MemProf version {} has none", what, version));
  }
}

}  // namespace

u32 first_release_with(u32 version) { return version >= 4 ? 21 : 19; }

Profile finalise(Merged merged, const EmitOptions& options, Diagnostics& diagnostics) {
  const Schema schema = options.full_schema ? full_schema : merged.extras.stored_schema;
  report_losses(merged, schema, options.version, diagnostics);
  u64 scaled = 0;
  for (auto& [stack, sites] : merged.stacks) {
    bool was_scaled = false;
    for (auto& [function, block] : sites.allocations) was_scaled |= block.fit(schema);
    scaled += was_scaled ? 1 : 0;
  }
  if (scaled > 0) {
    diagnostics.warn(Message(diag::heap_counter_overflow,
                             "counter overflow in {}: the counts and totals are scaled down together, which "
                             "keeps their averages",
                             plural(scaled, "allocation context")));
  }
  return {std::move(merged.stacks), std::move(merged.extras.data), schema};
}

}  // namespace profuse::memprof
