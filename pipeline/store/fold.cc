#include "pipeline/store/fold.h"

#include <fmt/ranges.h>

#include "formats/common/text.h"
#include "pipeline/graph.h"
#include "pipeline/store/triage.h"

namespace profuse::diag {
constexpr Diagnostic files_set_aside{"files-set-aside"};
constexpr Diagnostic not_for_this_store{
    "not-for-this-store",
    "give each kind of profile a store of its own, and choose the files with --include"};
}  // namespace profuse::diag

namespace profuse::collect {
namespace {

// Throws the first error of a job that failed.
void require_success(const Report& report) {
  if (!report.succeeded) throw report.first_error();
}

// Returns the options for a job that starts from the day's file. As the job's output, that file may not be
// skipped.
MergeOptions options_for_day(const Store& store, Day day, const partial::Index& index,
                             const FoldContext& context) {
  MergeOptions options = context.options;
  options.product = Product::sections;
  options.failure_policy = {FailureMode::all};
  options.lists_merged_files = true;
  options.output = store.file_of(day);
  options.filing = {day, index.sections.empty() ? 0U : 1U, {}, {}, context.traits};
  if (!index.sections.empty()) options.inputs = {{options.output}};
  for (const partial::Section& section : index.sections) {
    if (!section.is_pooled) options.filing.builds.push_back(section.binary_ids);
  }
  return options;
}

class Fold {
 public:
  Fold(const Store& store, Batch& batch, FoldContext& context, Diagnostics& diagnostics)
      : store_(&store),
        batch_(&batch),
        context_(&context),
        diagnostics_(&diagnostics),
        index_(store.index_of(batch.day)) {}

  void run() {
    put_back_unfinished();
    while (!batch_->files.empty() && !try_once()) {
    }
    if (set_aside_ > 0) {
      diagnostics_->warn(Message(diag::files_set_aside, "moved {} to {}, each with its reason",
                                 plural(set_aside_, "file"),
                                 (context_->rejected / spell(batch_->day)).native()));
    }
  }

 private:
  using File = Batch::File;

  // Returns false if files had to be taken out of the batch after their counts were added.
  bool try_once() {
    Report report = merge();
    if (put_back_unfinished()) return false;
    if (!report.succeeded) {
      refuse_all(report);
      return true;
    }
    const std::vector<Outcome> all_outcomes = outcomes_in(report);
    const auto outcomes = std::span(all_outcomes).last(batch_->files.size());
    Traits traits = context_->traits;
    traits.merge(report.statistics.trait_values());
    std::vector<Verdict> verdicts(outcomes.size());
    for (size_t i = 0; i < outcomes.size(); ++i)
      verdicts[i] = judge(batch_->files[i].path(), outcomes[i], traits);
    if (take_out([&](const File& file, size_t i) { return withdraw(file, outcomes[i], verdicts[i]); }))
      return false;
    context_->print(report);
    // Files that were refused for conflicting with one another can now be told apart.
    if (context_->traits.empty() && !traits.empty()) context_->refused.clear();
    context_->traits = std::move(traits);
    const auto merged = static_cast<u64>(std::ranges::count_if(outcomes, &Outcome::is_merged));
    take_out([&](const File& file, size_t i) { return dispose_of(file, outcomes[i], verdicts[i]); });
    if (merged == 0) return true;
    index_.ledger.folders.merge(batch_->folder_numbers());
    if (!batch_->id.empty()) index_.ledger.receipts[batch_->id] = {batch_->number, batch_->digest()};
    batch_->sync();
    store_->commit(batch_->day, index_.ledger, std::move(report.sections));
    context_->merged += merged;
    return true;
  }

  Report merge() {
    MergeOptions options = options_for_day(*store_, batch_->day, index_, *context_);
    std::vector<delta::Decoder> decoders(lane_count(options));
    if (batch_->shrinker) {
      options.filing.expand = [&](size_t lane, std::string_view bytes) {
        return batch_->shrinker->expand(bytes, decoders.at(lane));
      };
    }
    for (const File& file : batch_->files) options.inputs.push_back(file.as_input());
    // A line of a log can pass for a text profile. It must not decide the family of a new store.
    if (options.filing.traits.empty()) options.filing.traits = family_by_magic(options.inputs);
    Report report = run_merge(options);
    const size_t first = options.filing.stored_days;
    for (size_t i = first; i < report.inputs.files.size(); ++i)
      report.inputs.files[i].path = batch_->files[i - first].origin();
    return report;
  }

  // Takes the files for which is_out(file, index) holds off the batch's list, and returns whether there were
  // any.
  bool take_out(const std::function<bool(const File&, size_t)>& is_out) {
    const std::vector<File> all = std::exchange(batch_->files, {});
    for (size_t i = 0; i < all.size(); ++i) {
      if (!is_out(all[i], i)) batch_->files.push_back(all[i]);
    }
    return batch_->files.size() < all.size();
  }

  // A process may have opened a file just before it was claimed. This is asked again after the merge, since
  // that process may have been between finding the name and opening the file.
  bool put_back_unfinished() {
    Writers writers;
    return take_out([&](const File& file, size_t /*index*/) {
      if (file.is_finished(writers)) return false;
      batch_->put_back(file);
      batch_->unfinished.push_back(file.origin());
      return true;
    });
  }

  // Returns whether the file must count wholly or not at all, and has left the batch.
  bool withdraw(const File& file, const Outcome& outcome, Verdict verdict) {
    if (verdict == Verdict::cut_archive) {
      diagnostics_->warn(Message(diag::truncated_file, "{}: none of this archive is counted: {}",
                                 file.origin().native(), outcome.reasons.back()));
      set_aside(file, reasons_of(outcome) + "\nNone of its members was counted.");
    } else if (verdict == Verdict::lacks_binary) {
      diagnostics_->error(Error(*outcome.missing_binary()).within(file.origin().native()).message());
      refuse(file, reasons_of(outcome));
    }
    return verdict == Verdict::cut_archive || verdict == Verdict::lacks_binary;
  }

  // If the files of a batch conflict, there is no telling which are meant for the store.
  void refuse_all(const Report& report) {
    const Error error = report.first_error();
    const Diagnostic& kind = error.message().diagnostic;
    if (kind.topic != Topic::conflict) throw report.first_error();
    diagnostics_->error(Message(kind == diag::incompatible_profiles ? diag::not_for_this_store : kind,
                                "nothing is collected: {}", error.what()));
    take_out([&](const File& file, size_t /*index*/) {
      refuse(file, error.what());
      return true;
    });
  }

  // Returns whether the file has left the batch.
  bool dispose_of(const File& file, const Outcome& outcome, Verdict verdict) {
    if (verdict == Verdict::partly_merged)
      set_aside(file, reasons_of(outcome) + "\nIts other members were counted.");
    if (verdict == Verdict::bad_profile) set_aside(file, reasons_of(outcome));
    if (verdict == Verdict::other_kind) {
      diagnostics_->error(Message(diag::not_for_this_store, "{}: not collected: it does not fit the store",
                                  file.origin().native()));
    }
    if (verdict != Verdict::other_kind && verdict != Verdict::no_profile) return false;
    refuse(file, reasons_of(outcome));
    return true;
  }

  static std::string reasons_of(const Outcome& outcome) {
    return fmt::format("{}", fmt::join(outcome.reasons, "\n"));
  }

  void set_aside(const File& file, std::string_view reason) {
    batch_->set_aside(file, context_->rejected, reason);
    set_aside_ += file.is_claimed() ? 1 : 0;
  }

  // A private spool is deleted in the end, so nothing can stay in it.
  void refuse(const File& file, std::string_view reason) {
    if (file.folder->spool.is_private) {
      set_aside(file, reason);
    } else {
      batch_->put_back(file);
      context_->refused.insert(file.stamp);
    }
  }

  const Store* store_;
  Batch* batch_;
  FoldContext* context_;
  Diagnostics* diagnostics_;
  partial::Index index_;
  u64 set_aside_ = 0;
};

}  // namespace

void learn_traits(const Store& store, FoldContext& context) {
  const std::vector<Day> days = context.traits.empty() ? days_in(store.directory()) : std::vector<Day>();
  if (days.empty()) return;
  read_day_index(store.file_of(days.back()));  // a merge would pass over an empty file
  MergeOptions options = context.options;
  options.product = Product::verdict;
  options.only_family = {};
  options.inputs = {{store.file_of(days.back())}};
  const Report report = run_merge(options);
  require_success(report);
  context.traits = report.statistics.trait_values();
}

void fold(const Store& store, Batch& batch, FoldContext& context, Diagnostics& diagnostics) {
  if (batch.files.empty()) return;
  learn_traits(store, context);
  Fold(store, batch, context, diagnostics).run();
}

void fold_day(const Store& store, Day day, const Path& file, const std::string& id, u64 batch,
              FoldContext& context) {
  partial::Index index = store.index_of(day);
  MergeOptions options = options_for_day(store, day, index, context);
  options.failure_policy = {};
  options.inputs.push_back({file});
  ++options.filing.stored_days;
  Report report = run_merge(options);
  require_success(report);
  index.ledger.receipts[id] = {batch};
  store.commit(day, std::move(index.ledger), std::move(report.sections));
}

}  // namespace profuse::collect
