// The steps that a job takes for each file.
#include <algorithm>

#include "pipeline/job.h"
#include "stages/read/foreign.h"

namespace profuse::diag {
constexpr Diagnostic empty_file{"empty-file",
                                "a process that crashes or is killed leaves an empty profile, and so may one "
                                "that mixes objects of two compilers"};
constexpr Diagnostic builds_pooled{
    "builds-pooled", "a day of a store keeps only 32 builds apart, so give each program a store of its own"};
constexpr Diagnostic unknown_loss{"unknown-loss",
                                  "how much is lost with it is unknown, so --max-skipped does not excuse it; "
                                  "make it again or leave it out"};
}  // namespace profuse::diag

namespace profuse {

// Leaves the lane's file out of the merge, and reports it as a warning or an error according to the policy.
void Job::skip(Lane& lane, Message reason, SkipKind kind) {
  InFlightFile& file = lane.file;
  if (std::optional<Message> foreign =
          reason.is_fatal ? std::nullopt : identify_foreign_file(file.content.bytes)) {
    reason = std::move(*foreign);
    kind = SkipKind::bad;
  }
  const bool is_bad = kind == SkipKind::bad;
  file.is_admitted = false;
  lane.statistics.add_skipped(file.input, reason, is_bad ? lane.loader.expanded_size() : 0, kind);
  if (options_->lists_merged_files) lane.statistics.faults.emplace(file.input, reason);
  if (file.ends_archive && is_bad) lane.statistics.cut_archives.insert(file_of(file.input));
  // An archive or a partial merge stands for an unknown number of files, so a --max-skipped limit cannot be
  // checked if one is lost.
  const FailurePolicy& failure_policy = options_->failure_policy;
  if ((failure_policy.max_percent && file.ends_archive && is_bad) ||
      ((failure_policy.max_percent || failure_policy.max_files) && lane.loader.was_partial())) {
    reason.is_fatal = true;
    reason.diagnostic = diag::unknown_loss;
  }
  if (is_bad && !reason.is_fatal && report_->inputs.files[file_of(file.input)].is_output &&
      failure_policy.skips()) {
    reason.is_fatal = true;
    reason.diagnostic = diag::bad_rolling_input;
  }
  const bool is_tolerated = !is_bad || options_->failure_policy.skips();
  std::optional<Severity> severity;
  if (reason.is_fatal || (!is_tolerated && !options_->policy.bad_files_are_warnings)) {
    severity = Severity::error;
  } else if (kind != SkipKind::empty || !options_->policy.empty_files_are_silent) {
    severity = Severity::warning;
  }
  // Keep a bad file's traits: if its header conflicts with the other inputs', that often explains its bad
  // records.
  HeldFault fault{file.input,        severity,
                  std::move(reason), is_tolerated ? std::vector<Trait>() : file.facts.traits,
                  file.bystander,    file.bystander == Bystander::container ? file.root : ""};
  if (file.bystander != Bystander::no) {
    lane.held_faults.push_back(std::move(fault));
  } else {
    report(std::move(fault), lane.statistics);
  }
}

void Job::report(HeldFault fault, Statistics& statistics) {
  statistics.add_traits({.traits = std::move(fault.traits)}, fault.input);
  if (fault.severity == Severity::error) {
    diagnostics_->error(std::move(fault.reason), fault.input);
  } else if (fault.severity) {
    diagnostics_->warn(std::move(fault.reason), fault.input);
  }
}

template <class Step>
void Job::attempt(Lane& lane, Stage stage, const Step& step) noexcept {
  if (!lane.file.is_admitted) return;
  const StageTimer timer(lane.statistics, stage, lane.file.input);
  try {
    step(lane.file);
  } catch (...) {
    Message reason = message_of_current_exception();
    reason.is_fatal |= stage == Stage::accumulate;  // the sums may hold a part of the file
    if (stage == Stage::accumulate) lane.file.bystander = Bystander::no;
    skip(lane, std::move(reason));
  }
}

Lane* Job::read() noexcept {
  Lane* lane = lanes_.take();
  if (lane != nullptr) load(*lane);
  return lane;
}

void Job::load(Lane& lane) noexcept {
  lane.file = {};
  StageTimer timer(lane.statistics, Stage::read);
  std::optional<LoadedInput> loaded = queue_.next(lane.loader);
  if (!loaded) return;
  workers_->note_read(loaded->has_waited);
  lane.file = {loaded->input, loaded->weight};
  lane.file.ends_archive = loaded->ends_archive;
  timer.input = loaded->input;
  ++lane.statistics.started;
  lane.statistics.stored_bytes += lane.loader.stored_size();
  lane.statistics.expanded_bytes += loaded->content.bytes.size();
  try {
    place_in_root(lane, *loaded);
    if (loaded->fault) {
      skip(lane, *loaded->fault, loaded->fault_kind);
    } else {
      lane.file.content = {loaded->content.bytes, std::move(loaded->path), loaded->content.partial_version};
      lane.file.content.is_in_root = !lane.file.root.empty();
      if (lane.loader.is_skimming())
        lane.file.content.fetch = [&lane](ByteRange range) { lane.loader.fetch(range); };
      lane.file.content.keep = [&lane] { return lane.loader.hand_over(); };
      lane.file.content.is_alone = report_->inputs.files.size() == 1 && loaded->input == input_index(0);
      if (options_->filing.expand)
        lane.file.content.bytes = options_->filing.expand(lane.index, loaded->content.bytes);
      admit(lane);
    }
  } catch (...) {
    skip(lane, message_of_current_exception());
  }
}

// The lane's file has not been decoded yet, so its own sums can go too. A lane that goes ahead keeps them, or
// a job with room for only one would flush after every file.
void Job::free_memory(Lane& lane, bool will_wait) noexcept try {
  bool has_freed = will_wait;
  if (will_wait) cohorts_->flush(lane.index);
  lanes_.close_idle([&](Lane& idle) {
    idle.loader.free_buffers();
    cohorts_->flush(idle.index);
    has_freed = true;
  });
  if (has_freed) trim_heap();
} catch (...) {
  stop();
}

// Fails the job with the exception that is being handled.
void Job::stop() noexcept {
  queue_.stop();
  if (!is_stopped_.exchange(true)) diagnostics_->error(message_of_current_exception());
}

void Job::admit(Lane& lane) {
  InFlightFile& file = lane.file;
  lane.statistics.partials += file.content.is_partial() ? 1 : 0;
  if (file.content.partial_version == partial::version_with_sections) {
    if (options_->product == Product::sections && file_of(file.input) >= options_->filing.stored_days)
      throw Error(diag::already_dated, "this partial merge has days or fractional weights of its own");
    lane.lease.need(Claim::dense_growth * file.content.bytes.size());
    file.index = partial::read_index(file.content.bytes);
    for (const std::string_view payload : partial::split_payloads(file.index, file.content.bytes))
      check_family(cohorts_->plain_mergers().for_file(payload).name());
    note_container(lane);
    file.is_admitted = true;
    return;
  }
  if (file.content.is_partial())
    file.index.manifest = partial::read_manifest(file.content.bytes, file.content.partial_version);
  if (!file.content.bytes.empty()) {
    file.cohort = {.denominator = file.weight.denominator};
    const bool is_plain = options_->product == Product::sections || options_->product == Product::verdict;
    const Mergers& mergers = is_plain ? cohorts_->plain_mergers() : cohorts_->mergers_for(file.cohort);
    const Recognition recognition = recognise(families_, file.content.bytes, options_->only_family);
    file.merger = &mergers.for_file(file.content.bytes, recognition);
    lane.lease.need(recognition.claim.growth * file.content.bytes.size());
    classify_in_root(lane, recognition);
    admit_family(file, recognition);
    file.is_admitted = true;
  } else if (file.content.is_partial()) {
    lane.statistics.manifest.add(file.index.manifest);
  } else {
    skip(lane, Message(diag::empty_file, "the file is empty, and is passed over"), SkipKind::empty);
  }
}

bool Job::is_wanted(const BinaryIds& ids) const {
  const BinaryIds& wanted = options_->binary_ids;
  return wanted.empty() ||
         std::ranges::any_of(ids, [&](const std::string& id) { return wanted.contains(id); });
}

void Job::decode(Lane& lane) noexcept {
  attempt(lane, Stage::decode, [&](InFlightFile& file) {
    if (file.merger == nullptr) return;
    file.merger->decode(lane.index, file.content, file.facts);
    if (!is_wanted(file.facts.binary_ids)) {
      add_to(lane.statistics.manifest.excluded, file.content.is_partial() ? file.index.manifest.merged : 1);
      file.is_admitted = false;
      return;
    }
    file.facts.traits.push_back(family_trait(file.merger->name()));
    if (options_->product == Product::sections) file_by_build(lane);
  });
}

// Which of a store's cohorts a file belongs to is known only once it has been decoded.
void Job::file_by_build(Lane& lane) {
  InFlightFile& file = lane.file;
  if (!file.facts.has_records && !file.content.is_partial()) return;
  if (std::optional<Message> conflict =
          find_conflict(file.facts.trait_values(), "this file", options_->filing.traits, "the store"))
    throw Error(std::move(*conflict));
  file.cohort = cohorts_->key_for(file.weight.denominator, file.facts.binary_ids);
  Merger* merger = &cohorts_->mergers_for(file.cohort).for_file(file.content.bytes);
  if (std::exchange(file.merger, merger) == merger) return;
  FileFacts same;
  merger->decode(lane.index, file.content, same);
}

void Job::normalise(Lane& lane) noexcept {
  attempt(lane, Stage::normalise, [&](InFlightFile& file) {
    if (file.merger != nullptr) file.merger->normalise(lane.index, file.facts);
  });
}

void Job::accumulate(Lane& lane) noexcept {
  attempt(lane, Stage::accumulate,
          [&](InFlightFile& file) { file.merger != nullptr ? add_file(lane) : add_sections(lane); });
}

void Job::add_file(Lane& lane) {
  InFlightFile& file = lane.file;
  if (!file.facts.has_records && !file.content.is_partial()) {
    give_warnings(file);
    if (options_->product == Product::inspection) add_counts(lane, *file.merger, 1);  // for its header
    skip(lane, Message(diag::no_records, "the profile has no records, and is passed over"), SkipKind::empty);
    return;
  }
  add_counts(lane, *file.merger, 1);
  if (!file.content.is_partial())
    file.index.manifest = {
        file.facts.files, file.content.bytes.size(), {{file.facts.format, file.facts.files}}};
  hand_over_tally(lane);
  if (file.may_be_passed || may_be_foreign(file)) {
    count_later(lane);
  } else {
    count_merged(lane.statistics, file);
    if (cannot_write_for(*file.merger) && !is_output_refused_.exchange(true)) queue_.stop();
  }
}

// The sections have passed their checksums. Only a faulty writer or a limit can make one fail now, which is
// fatal.
void Job::add_sections(Lane& lane) {
  InFlightFile& file = lane.file;
  const std::vector<std::string_view> payloads = partial::split_payloads(file.index, file.content.bytes);
  for (size_t i = 0; i < payloads.size(); ++i) {
    const partial::Section& section = file.index.sections[i];
    if (!is_wanted(section.binary_ids)) {
      add_to(file.index.manifest.excluded, section.files.merged);
      continue;
    }
    if (section.is_pooled && !options_->binary_ids.empty() &&
        !std::ranges::includes(options_->binary_ids, section.binary_ids)) {
      throw Error(diag::builds_pooled,
                  "it has added a build that --binary-id takes to others that it does not");
    }
    file.facts.binary_ids.insert(section.binary_ids.begin(), section.binary_ids.end());
    if (cohorts_->is_plain(section, file.weight)) {
      FileFacts facts;
      add_counts(
          lane,
          cohorts_->mergers_for({}).read_payload(lane.index, payloads[i], section.payload_version, facts),
          section.denominator);
      lane.statistics.add_merged(facts, section.files, file.input);
      cohorts_->count_file({}, section.files, section.binary_ids, file.input);
    } else {
      cohorts_->add_section(section, payloads[i], file.weight, file.input);
      file.facts.traits.push_back(family_trait(recognise(families_, payloads[i]).family));
    }
  }
  hand_over_tally(lane);
  count_merged(lane.statistics, file);
}

// A merge leaves the denominators to the cohorts, but a tally applies them to each count.
void Job::add_counts(Lane& lane, Merger& merger, u64 denominator) const {
  const Weight weight = lane.file.weight;
  if (options_->product != Product::verdict) merger.accumulate(lane.index, weight.numerator, lane.file.input);
  if (!options_->tallies.take) return;
  Tally& tally = lane.tally;
  const size_t first = tally.counts.size();
  const u64 wanted_before = std::exchange(tally.wanted, 0);
  merger.tally(lane.index, tally);
  const Scale scale{weight.numerator, u128{weight.denominator} * denominator};
  tally.wanted = saturating_add(wanted_before, scale(tally.wanted));
  if (scale.numerator == scale.denominator) return;
  for (auto& [key, count] : std::span(tally.counts).subspan(first)) count = scale(count);
}

void Job::hand_over_tally(Lane& lane) const {
  if (!options_->tallies.take) return;
  const InFlightFile& file = lane.file;
  const bool is_part_of_root = file.merger != nullptr && family_named(file.merger->name()).writes_tree &&
                               !file.content.is_partial() && !file.is_own_root;
  if (is_part_of_root) lane.tally.root = file.root;
  options_->tallies.take(lane.index, file.input, lane.tally);
  lane.tally.clear();
}

void Job::give_warnings(const InFlightFile& file) {
  for (const Message& warning : file.facts.warnings) diagnostics_->warn(warning, file.input);
}

void Job::count_merged(Statistics& statistics, const InFlightFile& file) {
  give_warnings(file);
  statistics.add_merged(file.facts, file.index.manifest, file.input);
  if (file.merger != nullptr)
    cohorts_->count_file(file.cohort, file.index.manifest, file.facts.binary_ids, file.input);
  if (!options_->lists_merged_files) return;
  const u32 version = file.content.partial_version;
  statistics.merged[file.input] = {
      version != 0 ? fmt::format("profuse partial {}", version) : file.facts.format,
      version != 0 ? file.content.bytes.size() : file.index.manifest.merged_bytes, file.facts.binary_ids};
}

int Job::retire(Lane& lane) noexcept {
  if (lane.file.input != no_input) {
    ++lane.statistics.finished;
    progress_->files_started.store(file_of(lane.file.input) + 1, std::memory_order_relaxed);
    progress_->finished.fetch_add(1, std::memory_order_relaxed);
    progress_->bytes.fetch_add(lane.file.content.bytes.size(), std::memory_order_relaxed);
  }
  const int tickets = lanes_.give_back(lane);
  try {
    check_memory();
  } catch (...) {
    stop();
  }
  return tickets;
}

}  // namespace profuse
