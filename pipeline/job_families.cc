// What a job does with files that are not of the family that it merges.
//
// Two families are a conflict, with two exceptions under a policy that skips bad files. A drop-in prefers its
// tool's family. And strays, the files of a family that lies about in build trees, give way to any other.
// Whether there is another is known only at the end, so until then such files are summed but not counted.
#include "pipeline/guard.h"
#include "pipeline/job.h"
#include "stages/read/foreign.h"

namespace profuse::diag {
constexpr Diagnostic wrong_family{"wrong-family", "plain `profuse merge` takes any kind"};
}  // namespace profuse::diag

namespace profuse {
namespace {

Message wrong_family(std::string_view found, std::string_view wanted) {
  return {diag::wrong_family, "this is from {}, but this command takes only {} profiles", found, wanted};
}

Message stray_among_others(const Family& family) {
  return {diag::coverage_file,
          "this is {}, and the job is for other profiles; `profuse merge --{}` takes only its kind",
          family.stray, family.selector.option};
}

// Whether the options show that the job is about another family, whatever its inputs are.
bool is_for_others(const MergeOptions& options, std::string_view family) {
  if (!options.only_family.empty()) return options.only_family != family;
  if (!options.policy.preferred_family.empty() || options.policy.refuses_strays ||
      is_of_other_family(options.filing.traits, family))
    return true;
  const auto is_not_for_it = [&](const GivenOption& given) {
    return !given.families.empty() && std::ranges::count(given.families, family) == 0;
  };
  return options.failure_policy.skips() &&
         (!options.binary_ids.empty() || std::ranges::any_of(options.given, is_not_for_it));
}

// A partial merge has no list of its files, so each gets its path and a share of its bytes.
void skip_partial(const partial::Manifest& files, const std::string& path, const Message& reason,
                  partial::Manifest& manifest) {
  constexpr u64 most_listed = 1'000'000;
  const u64 count = std::clamp<u64>(files.merged, 1, most_listed);
  manifest.add({.skipped = files.skipped, .excluded = files.excluded});
  for (u64 i = 0; i < count; ++i) {
    const u64 bytes = files.merged_bytes / count + (i < files.merged_bytes % count ? 1 : 0);
    manifest.skipped.push_back(
        {path, reason.text(), bytes, SkipKind::bad, std::string(reason.diagnostic.id)});
  }
}

}  // namespace

const Family& Job::family_named(std::string_view name) const {
  return *std::ranges::find(families_, name, &Family::name);
}

void Job::check_family(std::string_view family) const {
  if (!options_->only_family.empty() && options_->only_family != family)
    throw Error(wrong_family(family, options_->only_family));
}

// Throws an Error if the job cannot take the file's family.
void Job::admit_family(const InFlightFile& file, const Recognition& recognition) {
  const Family& family = family_named(recognition.family);
  if (family.stray.empty()) {
    // Even if all such files turn out bad, strays must not become the result in their place.
    if (recognition.claim.evidence >= Evidence::record && !has_seen_non_stray_) has_seen_non_stray_ = true;
  } else if (file.index.manifest.may_be_strays) {
    return;
  } else if (!file.content.is_partial() && is_for_others(*options_, family.name)) {
    throw Error(stray_among_others(family));
  }
  check_family(family.name);
}

bool Job::may_be_foreign(const InFlightFile& file) const {
  if (report_->inputs.files[file_of(file.input)].is_output) return false;
  const std::string_view family = file.merger->name();
  const bool is_stray = !family_named(family).stray.empty();
  if (file.content.is_partial()) return is_stray && file.index.manifest.may_be_strays;
  if (!options_->failure_policy.skips()) return false;
  const std::string_view preferred = options_->policy.preferred_family;
  return preferred.empty() ? is_stray && options_->only_family.empty() && options_->filing.traits.empty()
                           : family != preferred;
}

void Job::count_later(Lane& lane) {
  const InFlightFile& file = lane.file;
  const auto is_plain = [](const InFlightFile& any) {
    return !any.content.is_partial() && any.facts.warnings.empty();
  };
  const auto is_alike = [&](const InFlightFile& other) {
    return is_plain(file) && is_plain(other) && file.merger == other.merger && file.cohort == other.cohort &&
           file.facts.format == other.facts.format && file.facts.binary_ids == other.facts.binary_ids &&
           file.facts.trait_values() == other.facts.trait_values();
  };
  if (lane.maybe_foreign.empty() || !is_alike(lane.maybe_foreign.back().first))
    lane.maybe_foreign.push_back({file, {}});
  lane.maybe_foreign.back().inputs.emplace_back(file.input, file.index.manifest.merged_bytes);
}

// Crashed runs leave files that are empty, or none. Strays must not then become the result, least of all in
// the place of yesterday's profile.
bool Job::has_lost_other_profiles() const {
  const Statistics& statistics = report_->statistics;
  const auto is_profile = [&](std::string_view path) { return is_named_as_profile(families_, path); };
  if (std::ranges::any_of(statistics.manifest.skipped, is_profile, &partial::Skipped::path) ||
      std::ranges::any_of(statistics.skipped,
                          [&](const auto& file) { return is_profile(report_->inputs[file.first]); }))
    return true;
  return is_profile(options_->output) && content_of(options_->output) == Content::profile &&
         !recognise(families_, load_intact_head(options_->output)).is_stray;
}

// Returns why a file that may be foreign is skipped, or nothing if it counts.
std::optional<Message> Job::why_foreign(std::string_view name,
                                        const std::set<std::string_view>& counted) const {
  const Family& family = family_named(name);
  if (family.stray.empty()) {
    const std::string_view preferred = options_->policy.preferred_family;
    return counted.contains(preferred) ? std::optional(wrong_family(name, preferred)) : std::nullopt;
  }
  // Other files of its family have been counted, and their sums cannot be told from this one's.
  if (counted.contains(name)) return std::nullopt;
  const bool gives_way = !counted.empty() || has_seen_non_stray_ || is_for_others(*options_, name);
  return gives_way ? std::optional(stray_among_others(family)) : std::nullopt;
}

// For once the lanes' statistics have been added up.
void Job::finalise_foreign_files() {
  Statistics& statistics = report_->statistics;
  std::set<std::string_view> counted;
  for (const Family& family : families_) {
    if (statistics.has_trait(family_trait(family.name))) counted.insert(family.name);
  }
  std::vector<UncountedFiles> waiting;
  for (Lane& lane : lanes_)
    std::ranges::move(std::exchange(lane.maybe_foreign, {}), std::back_inserter(waiting));
  if (!waiting.empty() && counted.empty() && has_lost_other_profiles()) has_seen_non_stray_ = true;
  std::set<std::string_view> skipped;
  for (auto& [file, inputs] : waiting) {
    const std::string_view family = file.merger->name();
    const std::optional<Message> reason = why_foreign(family, counted);
    for (const auto& [input, bytes] : inputs) {
      file.input = input;
      file.index.manifest.merged_bytes = bytes;
      reason ? skip_foreign(file, *reason) : count_merged(statistics, file);
    }
    if (reason) skipped.insert(family);
    statistics.manifest.may_be_strays = !reason && counted.empty() && !family_named(family).stray.empty();
  }
  for (const std::string_view family : skipped) cohorts_->discard(family);
  report_->has_discarded_sums = !skipped.empty();
}

void Job::skip_foreign(const InFlightFile& file, const Message& reason) {
  Statistics& statistics = report_->statistics;
  const partial::Manifest& files = file.index.manifest;
  if (file.content.is_partial()) {
    skip_partial(files, report_->inputs[file.input], reason, statistics.manifest);
  } else {
    statistics.add_skipped(file.input, reason, files.merged_bytes, SkipKind::bad);
  }
  if (options_->lists_merged_files) statistics.faults.emplace(file.input, reason);
  diagnostics_->warn(reason, file.input);
}

}  // namespace profuse
