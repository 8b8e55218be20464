#include "stages/gcda/emit.h"

#include "formats/common/text.h"
#include "formats/gcda/writer.h"
#include "stages/gcda/decode.h"
#include "stages/gcda/emit/conflicts.h"

namespace profuse::diag {
constexpr Diagnostic no_run_count{
    "no-run-count",
    "GCC finds hot code by them, so `-fprofile-use` may make other choices; gcov is not affected"};
constexpr Diagnostic counts_rounded{
    "counts-rounded", "use whole weights and no half-life, or add `-fprofile-correction` to `-fprofile-use`"};
constexpr Diagnostic summary_overflow{"summary-overflow",
                                      "GCC may take more code for hot than is; the counters are not affected",
                                      Topic::saturation};
}  // namespace profuse::diag

namespace profuse::gcda {
namespace {

u64 largest_arc_count(const Merged& merged) {
  u64 largest = 0;
  for (const Sum& sum : merged) {
    sum.object.for_each_record([&](size_t record, Kind kind) {
      if (kind == Kind::arcs) largest = std::max(largest, std::ranges::max(sum.object.counters_of(record)));
    });
  }
  return largest;
}

void scale_all(Merged& merged, Scale scale) {
  for (Sum& sum : merged) {
    sum.for_each_count([&](u64& count) {
      sum.is_rounded |= scale.makes_fraction_of(count);
      count = scale.rounded_down(count);
    });
  }
}

// Coverage does not mind that the runs are missing, but -fprofile-use may.
void report_fitness(const Merged& merged, Diagnostics& diagnostics) {
  u64 without_runs = 0;
  bool does_that_matter = false;
  for (const Sum& sum : merged) {
    without_runs += sum.object.runs == 0 ? 1 : 0;
    does_that_matter |= sum.object.runs == 0 && sum.object.shape.is_for_optimising();
    if (!sum.is_rounded) continue;
    diagnostics.warn_once(
        Message(diag::counts_rounded,
                "the counts of {} were rounded, so GCC or gcov may find that they do not add up", sum.path));
  }
  if (without_runs == 0) return;
  const Message message(diag::no_run_count, "runs and sum_max are 0 in {}, for which no input has a summary",
                        plural(without_runs, "file"));
  does_that_matter ? diagnostics.warn(message) : diagnostics.note(message);
}

Pieces write_file(Sum& sum, Diagnostics& diagnostics) {
  WrittenFile file = write(std::move(sum.object));
  if (file.has_capped_count)
    diagnostics.warn(Message(diag::counter_overflow, "{}: a count is capped at 2^63-1", sum.path));
  if (file.has_capped_summary)
    diagnostics.warn_once(
        Message(diag::summary_overflow, "{}: its runs or sum_max are capped at 2^32-1", sum.path));
  return {std::move(file.bytes)};
}

}  // namespace

Artefact emit(Merged merged, const Options& options, bool may_outvote, Diagnostics& diagnostics) {
  rank_shapes(merged);
  if (!may_outvote) report_conflicts(merged, Severity::error, diagnostics);
  if (diagnostics.has_errors()) return {};
  Artefact artefact{.format = "gcda", .outvoted = take_outvoted(merged)};
  report_oddities(merged, diagnostics);
  if (options.scale) scale_all(merged, *options.scale);
  if (options.largest_arc_count)
    scale_all(merged, {*options.largest_arc_count, std::max<u64>(largest_arc_count(merged), 1)});
  report_fitness(merged, diagnostics);
  std::set<std::string> formats;
  for (const Sum& sum : merged) {
    formats.insert(format_of(sum.object.shape));
    artefact.functions += sum.object.shape.functions.size();
  }
  if (formats.size() == 1) artefact.format = *formats.begin();
  std::vector<Pieces> files(merged.size());
  parallel_for(merged.size(), [&](size_t i) { files[i] = write_file(merged[i], diagnostics); });
  Tree& tree = artefact.content.emplace<Tree>();
  for (size_t i = 0; i < merged.size(); ++i)
    tree.emplace_hint(tree.end(), std::move(merged[i].path), std::move(files[i]));
  return artefact;
}

}  // namespace profuse::gcda
