// What a job does with files that are not of the family that it merges.
//
// Two families are a conflict, with two exceptions under a policy that skips bad files. A drop-in prefers its
// tool's family. And strays, the files of a family that lies about in build trees, give way to any other.
// Whether there is another is known only at the end, so until then such files are summed but not counted.
#include "pipeline/guard.h"
#include "pipeline/job.h"
#include "pipeline/verdict.h"

namespace profuse::diag {
constexpr Diagnostic wrong_family{"wrong-family", "plain `profuse merge` takes any kind"};
}  // namespace profuse::diag

namespace profuse {
namespace {

Message wrong_family(std::string_view found, std::string_view wanted) {
  return {diag::wrong_family, "this is from {}, but this command takes only {} profiles", found, wanted};
}

Message stray_among_others(const Family& family) {
  return {*family.stray_diagnostic,
          "this is {}, and the job is for other profiles; `profuse merge --{}` takes only its kind",
          family.stray, family.selector.option};
}

constexpr u32 top_rank = 2;

// Which gives way to which. Other strays are often made from the files of roots, and lie among them.
u32 rank_of(const Family& family) {
  if (family.stray.empty()) return top_rank;
  return family.suffix_in_roots.empty() ? 1 : 0;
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

// Whether the options show that the job is about another family, whatever its inputs are.
bool Job::is_for_others(const Family& family) const {
  const MergeOptions& options = *options_;
  if (!options.only_family.empty()) return options.only_family != family.name;
  if (!options.policy.preferred_family.empty() || is_of_other_family(options.filing.traits, family.name))
    return true;
  const auto is_not_for_it = [&](const GivenOption& given) {
    return !given.families.empty() && std::ranges::count(given.families, family.name) == 0;
  };
  return options.failure_policy.skips() &&
         ((&family == roots_ && is_output_for_others_) || !options.binary_ids.empty() ||
          std::ranges::any_of(options.given, is_not_for_it));
}

void Job::note_seen(u32 rank) {
  if (const u32 bit = 1U << rank; (seen_ranks_ & bit) == 0) seen_ranks_ |= bit;
}

bool Job::is_outranked(const Family& family) const { return seen_ranks_ >> (rank_of(family) + 1) != 0; }

void Job::check_family(std::string_view family) const {
  if (!options_->only_family.empty() && options_->only_family != family)
    throw Error(wrong_family(family, options_->only_family));
}

// Throws an Error if the job cannot take the file's family.
void Job::admit_family(const InFlightFile& file, const Recognition& recognition) {
  const Family& family = family_named(recognition.family);
  // Even if all such files turn out bad, strays must not become the result in their place. But damage can
  // make a root's file look like another family's.
  const bool is_root_file = roots_ != nullptr && file.content.path.ends_with(roots_->suffix_in_roots);
  if (recognition.claim.evidence >= Evidence::record && !is_root_file) note_seen(rank_of(family));
  if (!family.stray.empty()) {
    if (file.index.manifest.may_be_strays) return;
    if (!file.content.is_partial() && is_for_others(family)) throw Error(stray_among_others(family));
  }
  check_family(family.name);
}

bool Job::may_be_foreign(const InFlightFile& file) const {
  if (report_->inputs.files[file_of(file.input)].is_output) return false;
  const std::string_view family = file.merger->name();
  const bool is_stray = !family_named(family).stray.empty();
  if (file.content.is_partial()) return is_stray && file.index.manifest.may_be_strays;
  if (!options_->failure_policy.skips() || (&family_named(family) == roots_ && are_roots_meant()))
    return false;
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
           file.may_be_passed == other.may_be_passed && file.facts.files == other.facts.files &&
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
  const bool gives_way = !counted.empty() || is_outranked(family) || is_for_others(family);
  return gives_way ? std::optional(stray_among_others(family)) : std::nullopt;
}

std::set<std::string_view> Job::counted_families() const {
  std::set<std::string_view> counted;
  for (const Family& family : families_) {
    if (report_->statistics.has_trait(family_trait(family.name))) counted.insert(family.name);
  }
  return counted;
}

// For once the lanes' statistics have been added up.
void Job::finalise_foreign_files() {
  std::vector<UncountedFiles> waiting;
  for (Lane& lane : lanes_)
    std::ranges::move(std::exchange(lane.maybe_foreign, {}), std::back_inserter(waiting));
  for (const UncountedFiles& files : waiting) note_seen(rank_of(family_named(files.first.merger->name())));
  if (!waiting.empty() && counted_families().empty() && has_lost_other_profiles()) note_seen(top_rank);
  const bool passes_over = is_for_roots();
  finalise_held_faults(passes_over);
  finalise_sound_bystanders(passes_over, waiting);
  const std::set<std::string_view> counted = counted_families();
  std::set<std::string_view> skipped;
  for (UncountedFiles& files : waiting) {
    const std::string_view family = files.first.merger->name();
    const std::optional<Message> reason = why_foreign(family, counted);
    count_or_skip(files, reason);
    if (reason) {
      skipped.insert(family);
    } else {
      report_->statistics.manifest.may_be_strays = counted.empty() && !family_named(family).stray.empty();
    }
  }
  for (const std::string_view family : skipped) cohorts_->discard(family);
  report_->has_discarded_sums |= !skipped.empty();
}

void Job::count_or_skip(UncountedFiles& files, const std::optional<Message>& reason) {
  InFlightFile& file = files.first;
  for (const auto& [input, bytes] : files.inputs) {
    file.input = input;
    file.index.manifest.merged_bytes = bytes;
    reason ? skip_foreign(file, *reason) : count_merged(report_->statistics, file);
  }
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

// Turns files that were counted as merged into skipped ones, and holds the job to its limit again.
void Job::skip_outvoted(std::vector<Outvoted> outvoted) {
  if (outvoted.empty()) return;
  Statistics& statistics = report_->statistics;
  partial::Manifest& manifest = statistics.manifest;
  const auto take = [](u64& count, u64 part) { return count -= std::min(count, part); };
  std::ranges::sort(outvoted, {}, [](const Outvoted& files) {
    return std::tie(files.input, files.reason.cause, files.bytes);
  });
  for (const auto& [input, files, bytes, format, reason] : outvoted) {
    take(manifest.merged, files);
    take(manifest.merged_bytes, bytes);
    if (take(manifest.formats[format], files) == 0) manifest.formats.erase(format);
    skip_partial({files, bytes}, report_->inputs[input], reason, manifest);
    statistics.add_skipped(input, reason, bytes, SkipKind::bad);
    if (const auto merged = statistics.merged.find(input);
        merged != statistics.merged.end() && merged->second.format == format && merged->second.bytes == bytes)
      statistics.merged.erase(merged);
    if (report_->inputs.files[file_of(input)].is_output) {
      diagnostics_->error(Message(diag::bad_rolling_input, "{}", reason.cause), input);
    } else {
      diagnostics_->warn(reason, input);
    }
  }
  check_limit(manifest, options_->failure_policy, *diagnostics_);
}

}  // namespace profuse
