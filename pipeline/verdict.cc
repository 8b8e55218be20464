#include "pipeline/verdict.h"

#include <algorithm>

#include "formats/common/text.h"
#include "stages/read/input_queue.h"

namespace profuse::diag {
constexpr Diagnostic too_many_skipped{"too-many-skipped", "find out why they are bad, or raise the limit"};
constexpr Diagnostic nothing_to_show{"nothing-to-show"};
constexpr Diagnostic bad_input{"bad-input",
                               "to go on without bad files, pass --max-skipped=N or --failure-mode=all"};
constexpr Diagnostic build_not_found{"build-not-found",
                                     "`profuse show` lists the whole ids of a profile or a store"};
constexpr Diagnostic nothing_merged{"nothing-merged"};
constexpr Diagnostic final_option_ignored{"final-option-ignored", "give it to the last merge"};
constexpr Diagnostic option_for_other_family{"option-for-other-family"};
constexpr Diagnostic fatal_input{"fatal-input"};
}  // namespace profuse::diag

namespace profuse {

void check_limit(const partial::Manifest& manifest, const FailurePolicy& failure_policy,
                 Diagnostics& diagnostics) {
  const auto exceeded = [&](const std::string& lost, const std::string& allowed) {
    diagnostics.error(
        Message(diag::too_many_skipped,
                "too many inputs were skipped: {}, where --max-skipped allows {}; nothing was written", lost,
                allowed));
  };
  const u64 files = manifest.skipped.size() - manifest.count(SkipKind::special);
  if (failure_policy.max_files && files > *failure_policy.max_files)
    exceeded(plural(files, "file"), std::to_string(*failure_policy.max_files));
  if (!failure_policy.max_percent) return;
  u64 bytes = 0;
  for (const partial::Skipped& file : manifest.skipped) add_to(bytes, file.bytes);
  for (const auto& [lost, kept, unit] :
       {std::tuple{files, manifest.merged, "files"}, {bytes, manifest.merged_bytes, "bytes"}}) {
    const u64 all = saturating_add(lost, kept);
    if (100 * static_cast<double>(lost) <= *failure_policy.max_percent * static_cast<double>(all)) continue;
    exceeded(fmt::format("{} of {} {}", lost, all, unit), fmt::format("{}%", *failure_policy.max_percent));
    return;
  }
}

void check_losses(const Statistics& statistics, const MergeOptions& options, Diagnostics& diagnostics) {
  const FailurePolicy& failure_policy = options.failure_policy;
  const auto bad = static_cast<u64>(std::ranges::count_if(
      statistics.skipped, [](const auto& file) { return file.second.kind == SkipKind::bad; }));
  if (options.product == Product::inspection) {
    if (statistics.expanded_bytes == 0 && !diagnostics.has_errors())
      diagnostics.error(Message(diag::nothing_to_show, "empty profile file: there is nothing to show"),
                        input_index(0));
    return;
  }
  if (diagnostics.has_errors() || (bad > 0 && !failure_policy.skips())) {
    diagnostics.error(Message(diagnostics.has_fatal_errors() ? diag::fatal_input : diag::bad_input,
                              "no profile can be merged while an input is bad; nothing was written"));
    return;
  }
  if (options.product == Product::partial || options.product == Product::sections) return;
  check_limit(statistics.manifest, failure_policy, diagnostics);
  if (statistics.manifest.merged > 0 || diagnostics.has_errors() || failure_policy.mode == FailureMode::warn)
    return;
  if (options.policy.allows_empty_result && (bad == 0 || bad < statistics.finished)) return;
  const auto is_excused = [&](const auto& file) {
    return std::ranges::count(options.policy.excused_faults, file.second.id) > 0;
  };
  if (bad > 0 && std::ranges::all_of(statistics.skipped, is_excused)) return;
  const char* cause = bad > 0 ? "no input is good" : "no input has a record";
  if (bad == 0 && !options.binary_ids.empty()) cause = "no input is from a build that --binary-id names";
  if (bad == 0 && options.ageing.as_of) cause = "no input has a day in the window";
  diagnostics.error(Message(diag::nothing_merged, "no profile can be merged: {}", cause)
                        .in_part(bad == 0 ? "no records" : ""));
}

void check_builds_were_found(Cohorts& cohorts, const MergeOptions& options, Diagnostics& diagnostics) {
  if (options.product == Product::partial || options.product == Product::sections) return;
  for (const std::string& id : options.binary_ids) {
    const auto has_it = [&](const auto& entry) { return entry.second.header.binary_ids.contains(id); };
    if (std::ranges::none_of(cohorts.all(), has_it))
      diagnostics.warn(Message(diag::build_not_found, "nothing of the build {} is merged", to_hex(id)));
  }
}

void check_inputs_agree(const Statistics& statistics, Diagnostics& diagnostics) {
  for (const auto& [respect, firsts] : statistics.traits) {
    if (firsts.size() < 2) continue;
    const auto [a, b] = first_conflict(firsts);
    diagnostics.conflict(
        Message(*respect.second, "{}: the first {}, but the second {}", respect.first, a->first, b->first)
            .in_part(respect.first),
        a->second, b->second);
  }
}

void check_options_apply(const MergeOptions& options, std::string_view family, Diagnostics& diagnostics) {
  for (const GivenOption& given : options.given) {
    if (given.is_final && options.product != Product::profile)
      diagnostics.warn(
          Message(diag::final_option_ignored, "--{} does not act on a partial merge", given.name));
    if (given.families.empty() || std::ranges::find(given.families, family) != given.families.end()) continue;
    Message message(diag::option_for_other_family, "--{} is for {} profiles, but these are from {}",
                    given.name, given.families.front(), family);
    if (options.policy.foreign_options_are_warnings) {
      diagnostics.warn(std::move(message));
    } else {
      diagnostics.error(std::move(message));
    }
  }
}

}  // namespace profuse
