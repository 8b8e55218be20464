#include "pipeline/job.h"

#include <algorithm>

#include "pipeline/blend.h"
#include "pipeline/guard.h"
#include "pipeline/verdict.h"
#include "stages/read/foreign.h"
#include "stages/read/store_layout.h"
#include "stages/write/compress.h"
#include "stages/write/tree.h"

namespace profuse::diag {
constexpr Diagnostic empty_shard{"empty-shard", "a --partial merge may be empty"};
constexpr Diagnostic empty_directory{"empty-directory"};
constexpr Diagnostic tree_to_file{
    "tree-to-file", "name a directory with -o; --partial writes one file that a later merge takes"};
constexpr Diagnostic binary_to_terminal{"binary-to-terminal", "name a file with -o"};
constexpr Diagnostic written_in_place{
    "written-in-place",
    "a crash meanwhile would have spoilt it; an output in a writable directory is replaced in one step"};
}  // namespace profuse::diag

namespace profuse {
namespace {

Loader::Tests loader_tests(const MergeOptions& options, Families families) {
  const auto test = [families](bool Claim::* property) -> Loader::Tests::Test {
    return [=](std::string_view start) { return recognise(families, start).claim.*property; };
  };
  return {test(&Claim::may_be_pool), options.trusts_build_ids ? test(&Claim::may_be_skimmed) : nullptr,
          is_build_product};
}

}  // namespace

Job::Job(const MergeOptions& options, const MemoryPlan& plan, Workers& workers, Families families,
         size_t lanes, const Report* current, Diagnostics& diagnostics, Report& report, Progress& progress,
         WaitTimer waits)
    : options_(&options),
      families_(families),
      current_(current),
      diagnostics_(&diagnostics),
      report_(&report),
      progress_(&progress),
      plan_(plan),
      workers_(&workers),
      gate_([level = plan.side_by_side_level](u64 bytes) { return has_room(bytes, level); }, waits),
      lanes_(lanes, plan_.file_limit, gate_, loader_tests(options, families), waits),
      queue_(report.inputs, options.selection, diagnostics, waits) {
  if (options.wants_timeline) {
    report.statistics.timeline.emplace();
    for (Lane& lane : lanes_) lane.statistics.timeline.emplace();
  }
  if (options.abort_for_memory != nullptr) {
    ceiling_.emplace(plan.ceiling, [this](u64 needed) {
      Report stopped;
      stopped.threads = report_->threads;
      stopped.kernel = report_->kernel;
      stopped.start = report_->start;
      stopped.note_usage();
      options_->abort_for_memory(plan_.exceeded(needed, progress_->finished).message(), std::move(stopped));
    });
  }
  for (Lane& lane : lanes_) {
    lane.tally = Tally(options.tallies.function);
    lane.lease.on_shortage = [this, &lane](bool will_wait) { free_memory(lane, will_wait); };
  }
  list_inputs();
  if (has_output(options.product)) open_output();
  look_at_output();
  const bool is_plain_profile = options.product == Product::profile && !options.ageing.is_set() &&
                                std::ranges::all_of(report.inputs.files, [](const Input& file) {
                                  return file.weight.denominator == 1;
                                });
  const bool is_stored = options.product == Product::partial || options.product == Product::sections;
  cohorts_ =
      std::make_unique<Cohorts>(options, families,
                                FamilyContext{&options, plan_.budgets, plan_.limits, waits, is_plain_profile,
                                              is_stored, options.failure_policy.skips_conflicts()},
                                lanes);
}

// Opens the output before the merge, so that a path that cannot be written is found early. A directory can be
// the root of a tree, so its error waits until the family is known.
void Job::open_output() try {
  Output output(options_->output,
                options_->writes_output ? Output::Fifo::open_now : Output::Fifo::open_at_commit);
  if (options_->writes_output) output_ = std::move(output);
} catch (const Error& error) {
  std::error_code ignored;
  const bool is_directory =
      options_->output.ends_with('/') || std::filesystem::is_directory(options_->output, ignored);
  if (!is_directory || options_->product != Product::profile ||
      std::ranges::none_of(families_, &Family::writes_tree))
    throw;
  error_unless_tree_ = error.message();
}

// Returns whether the output is a directory, and the merger's family writes one file.
bool Job::cannot_write_for(const Merger& merger) const {
  return error_unless_tree_ && !family_named(merger.name()).writes_tree;
}

void Job::list_inputs() {
  const StageTimer timer(report_->statistics, Stage::list);
  const bool may_be_empty = options_->product == Product::partial;
  if (options_->inputs.empty() && !may_be_empty) {
    throw Error(diag::no_inputs, "no input files specified");
  }
  Listing listing = list_guarded(*options_, *diagnostics_);
  Statistics& statistics = report_->statistics;
  statistics.manifest.excluded = listing.excluded;
  statistics.manifest.skipped = std::move(listing.special_files);
  report_->in_other_shards = listing.in_other_shards;
  report_->own_files = listing.own_files;
  has_listed_root_files_ = listing.has_root_files;
  if (listing.files.empty() && !may_be_empty) {
    if (options_->selection.shards > 1)
      throw Error(diag::empty_shard, "no profile can be merged: the shard has no files");
    const std::string& first = options_->inputs.front().path;
    const bool is_new_store = store_layout::is_store(first) && statistics.manifest.excluded == 0;
    throw Error(diag::empty_directory, "{}: no profile can be merged: {}", first,
                is_new_store ? "nothing has been collected into this store yet"
                             : "there are no files to take in this directory");
  }
  progress_->files = listing.files.size();
  workers_->add_for_pipes(listing.pipes);
  if (listing.pipes > 1) gate_.watch_for_stalls(std::chrono::seconds(2));
  if (const auto first =
          listing.files.empty() ? std::nullopt : status_of(listing.files.front().path, STDIN_FILENO))
    lanes_.expect(Claim().growth * static_cast<u64>(first->st_size));
  report_->inputs.files = std::move(listing.files);
  report_->directories = std::move(listing.directories);
}

void Job::check_memory() const {
  if (has_room(0, plan_.ceiling.resident)) return;
  trim_heap();
  if (const u64 needed = resident_memory(); needed > plan_.ceiling.resident)
    throw plan_.exceeded(needed, progress_->finished);
}

void Job::gather_statistics() {
  Statistics& statistics = report_->statistics;
  for (Lane& lane : lanes_) {
    statistics.add(lane.statistics);
    lane.loader.free_buffers();
    for (const auto& [root, input] : lane.roots) keep_first(found_roots_, root, input);
  }
  finalise_foreign_files();
  add_to(statistics.manifest.excluded, queue_.excluded());
  as_of_ = apply_window(*cohorts_, options_->product == Product::profile ? options_->ageing : Ageing(),
                        statistics, *diagnostics_);
  if (statistics.finished != statistics.started || has_inputs_left())
    throw Error(diag::internal_error, "internal error: not every file left the graph");
  std::ranges::sort(statistics.manifest.skipped);
  for (auto& [input, file] : statistics.skipped) {
    file.path = report_->inputs[input];
    statistics.manifest.skipped.push_back(file);
  }
}

// If no file was merged, an empty profile is written for the family that the files or the options suggest.
Merger* Job::choose_merger() const {
  const bool prefers_roots = is_for_roots();
  const auto rank = [&](const std::unique_ptr<Merger>& merger) {
    const auto is_for_it = [&](const GivenOption& given) {
      return given.families == std::vector{merger->name()};
    };
    return std::tuple(report_->statistics.has_trait(family_trait(merger->name())), merger->has_merged(),
                      merger->name() == options_->only_family,
                      prefers_roots && merger->name() == roots_->name, merger->has_decoded(),
                      std::ranges::any_of(options_->given, is_for_it));
  };
  return std::ranges::max_element(cohorts_->plain_mergers(), {}, rank)->get();
}

void Job::shard_merge() {
  gather_statistics();
  if (is_stopped_) return;
  if (is_output_refused_ && error_unless_tree_) throw Error(*error_unless_tree_);
  check_builds_were_found(*cohorts_, *options_, *diagnostics_);
  check_losses(report_->statistics, *options_, *diagnostics_);
  check_inputs_agree(report_->statistics, *diagnostics_);
  has_merged_ = !cohorts_->all().empty();
  chosen_ = choose_merger();
  report_->family = chosen_->name();
  if (error_unless_tree_ && cannot_write_for(*chosen_)) throw Error(*error_unless_tree_);
  if (diagnostics_->has_errors()) return;
  if (has_merged_) check_options_apply(*options_, chosen_->name(), *diagnostics_);
  if (diagnostics_->has_errors()) return;
  const StageTimer timer(report_->statistics, Stage::shard_merge);
  join_sums();
  check_memory();
}

// Leaves the result in the chosen merger, or in the report's sections if its cohorts must stay apart.
void Job::join_sums() {
  const Product product = options_->product;
  Statistics& statistics = report_->statistics;
  if (product == Product::verdict) return;
  if (product == Product::sections || (product == Product::partial && !cohorts_->has_only_plain())) {
    report_->sections = cohorts_->save(statistics, *diagnostics_);
    return;
  }
  if (!has_merged_ || (cohorts_->has_only_plain() && current_ == nullptr)) {
    chosen_->shard_merge();
    return;
  }
  // The plain cohort of an inspection has stages that cannot be scaled, so the others are added to it.
  if (product == Product::inspection) cohorts_->all().erase(CohortKey());
  blended_ = blend(*cohorts_, options_->ageing, as_of_, current_, statistics, *diagnostics_);
  if (!blended_) return;
  chosen_ = blended_->used();
  if (product != Product::inspection) return;
  const PartialPayload payload = chosen_->save(*diagnostics_);
  cohorts_->plain_mergers().add_payload(0, joined(payload.bytes), payload.version, 1, no_input);
  chosen_ = cohorts_->plain_mergers().used();
  chosen_->shard_merge();
}

Artefact Job::make_partial() {
  const partial::Manifest& manifest = report_->statistics.manifest;
  if (report_->sections.empty())
    return write_partial(manifest, has_merged_ ? chosen_->save(*diagnostics_) : PartialPayload());
  return write_partial(partial::Index{{.skipped = manifest.skipped, .excluded = manifest.excluded}},
                       std::move(report_->sections));
}

// Returns whether the result is empty and should not replace the old output. A filter that keeps nothing may
// be intended, but must not wipe out the history of a rolling merge.
bool Job::is_empty_by_accident() const {
  if (!options_->policy.spares_old_output) return false;
  const auto says_empty = [](const DiagnosticGroup& group) {
    return group.examples.front().message.diagnostic == diag::filter_keeps_nothing;
  };
  return !has_merged_ || (std::ranges::any_of(report_->inputs.files, &Input::is_output) &&
                          std::ranges::any_of(diagnostics_->groups(), says_empty));
}

void Job::emit() {
  if (diagnostics_->has_errors()) return;
  {
    const StageTimer timer(report_->statistics, Stage::emit);
    switch (options_->product) {
      case Product::profile: report_->output = chosen_->emit(*diagnostics_); break;
      case Product::partial: report_->output = make_partial(); break;
      case Product::inspection: report_->inspection = chosen_->inspect(*diagnostics_); break;
      case Product::functions:
        chosen_->list_functions(report_->functions);
        for (const auto& [key, cohort] : cohorts_->all())
          report_->functions.binary_ids = cohort.header.binary_ids;
        break;
      case Product::sections:
      case Product::verdict: break;
    }
  }
  auto content = std::move(report_->output.content);
  report_->output.content.emplace<Pieces>();
  check_memory();
  skip_outvoted(std::move(report_->output.outvoted));
  if (diagnostics_->has_errors()) return;
  std::visit([&](auto& files) { write(std::move(files)); }, content);
  report_->has_result = !diagnostics_->has_errors();
  for (const Message& shortfall : report_->output.shortfalls) diagnostics_->error(shortfall);
}

void Job::write(Pieces bytes) {
  if (bytes.empty() || !options_->writes_output) return;
  if (is_empty_by_accident() && spares_old_output(*options_, bytes, *diagnostics_)) return;
  if (const Compression compression = compression_for(options_->output); compression != Compression::none) {
    const StageTimer timer(report_->statistics, Stage::emit);
    bytes = compress(compression, std::move(bytes));
  }
  lift_ceiling();
  commit([&](Output& output) {
    output.commit(bytes, &progress_->has_output);
    return total_size(bytes);
  });
}

void Job::write(const LazyPieces& lazy) {
  if (!options_->writes_output) return;
  const bool is_plain_file = output_ && !output_->is_stream() && !output_->is_in_place() &&
                             compression_for(options_->output) == Compression::none;
  if (is_plain_file && !is_empty_by_accident()) {
    std::atomic<size_t> left = lazy.count;
    const LazyPieces watched{lazy.count, [&](size_t i) {
                               std::string piece = lazy.make(i);
                               if (--left == 0) lift_ceiling();
                               return piece;
                             }};
    commit([&](Output& output) { return output.commit(watched, progress_->has_output); });
    return;
  }
  std::optional<StageTimer> timer(std::in_place, report_->statistics, Stage::emit);
  Pieces bytes = make_all(lazy, parallel_for);
  timer.reset();
  write(std::move(bytes));
}

// For once the output is made. Putting it in place holds a lock that stopping would wait for.
void Job::lift_ceiling() { ceiling_.reset(); }

void Job::commit(const std::function<u64(Output&)>& write_to) {
  Output output = output_ ? std::move(*output_) : Output(options_->output);
  if (!report_->output.is_text && output.is_terminal())
    throw Error(diag::binary_to_terminal, "the output is binary, and would go to a terminal");
  const StageTimer timer(report_->statistics, Stage::write);
  report_->output_bytes = write_to(output);
  if (output.is_in_place()) {
    diagnostics_->detail(Message(diag::written_in_place,
                                 "{}: the file cannot be replaced, so it was overwritten", options_->output));
  }
}

void Job::write(Tree tree) {
  const std::string& output = options_->output;
  if (!single_root_file_.empty()) {
    if (tree.size() > 1) {
      throw Error(diag::tree_to_file, "{}: this names one file, but the result has {}, such as {} and {}",
                  output, tree.size(), tree.begin()->first, tree.rbegin()->first);
    }
    if (!tree.empty()) write(std::move(tree.begin()->second));
    return;
  }
  if (!error_unless_tree_ && (is_named_as_archive(output) || compression_for(output) != Compression::none))
    throw Error(diag::tree_to_file, "{}: the result is a tree of files, and is not packed or compressed",
                output);
  // A dry run needs no output, but checks the one that it is given.
  if (!options_->writes_output && is_inherited(output)) return;
  const TreeOutput files(output, tree);
  guard_tree(*options_, tree, *report_);
  if (!options_->writes_output) return;
  lift_ceiling();
  const StageTimer timer(report_->statistics, Stage::write);
  files.commit(progress_->has_output);
  for (const auto& [path, bytes] : tree) report_->output_bytes += total_size(bytes);
}

}  // namespace profuse
