#include "pipeline/store/fold.h"

#include "formats/common/text.h"
#include "pipeline/graph.h"
#include "pipeline/mergers.h"
#include "stages/read/loader.h"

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

// Returns no claim for an archive, a partial merge or damaged compression.
Recognition recognise_file(const Path& path) try {
  const std::string head = load_head(path);
  return looks_like_archive(head) || partial::looks_like(head) ? Recognition()
                                                               : recognise(all_families(), head);
} catch (const Error&) {
  return {};
}

// What a job made of one file, or of the members of one archive.
struct Outcome {
  [[nodiscard]] bool has_fault(std::string_view id) const { return faults.contains(id); }

  bool is_merged = false;
  bool is_cut = false;
  std::set<std::string, std::less<>> faults;
  std::string reasons;
};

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
    const std::vector<Outcome> outcomes = outcomes_in(report);
    if (put_back_unfinished()) return false;
    if (set_aside_cut_archives(outcomes)) return false;
    if (!report.succeeded) {
      refuse_all(report);
      return true;
    }
    context_->print(report);
    context_->traits.merge(report.statistics.trait_values());
    const auto merged = static_cast<u64>(std::ranges::count_if(outcomes, &Outcome::is_merged));
    take_out([&](const File& file, size_t i) { return dispose_of(file, outcomes[i]); });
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
    if (options.filing.traits.empty()) options.filing.traits = family_by_magic();
    std::vector<delta::Decoder> decoders(lane_count(options));
    if (batch_->shrinker) {
      options.filing.expand = [&](size_t lane, std::string_view bytes) {
        return batch_->shrinker->expand(bytes, decoders.at(lane));
      };
    }
    for (const File& file : batch_->files) {
      const std::string path = file.path();
      options.inputs.push_back({.path = path, .root_size = path.size() - file.name.native().size()});
    }
    Report report = run_merge(options);
    first_input_ = options.filing.stored_days;
    for (size_t i = first_input_; i < report.inputs.files.size(); ++i)
      report.inputs.files[i].path = batch_->files[i - first_input_].origin();
    return report;
  }

  // A line of a log can pass for a text profile. It must not decide the family of a new store, if files with
  // a magic number agree on one.
  [[nodiscard]] Traits family_by_magic() const {
    std::set<std::string_view> families;
    for (const File& file : batch_->files) {
      if (const Recognition found = recognise_file(file.path()); found.claim.evidence == Evidence::magic)
        families.insert(found.family);
    }
    return families.size() == 1 ? FileFacts{.traits = {family_trait(*families.begin())}}.trait_values()
                                : Traits();
  }

  [[nodiscard]] std::vector<Outcome> outcomes_in(const Report& report) const {
    std::vector<Outcome> outcomes(first_input_ + batch_->files.size());
    const auto add_reason = [&](InputIndex input, std::string_view reason) {
      const auto member = report.inputs.members.find(input);
      std::string& reasons = outcomes[file_of(input)].reasons;
      reasons += fmt::format("{}{}{}", reasons.empty() ? "" : "\n",
                             member != report.inputs.members.end() ? member->second + ": " : "", reason);
    };
    for (const auto& [input, file] : report.statistics.merged) outcomes[file_of(input)].is_merged = true;
    for (const auto& [input, file] : report.statistics.skipped) {
      outcomes[file_of(input)].faults.insert(file.id);
      add_reason(input, file.reason);
    }
    for (const size_t file : report.statistics.cut_archives) outcomes[file].is_cut = true;
    for (const size_t file : report.inputs.filtered_archives)
      add_reason(input_index(file), "a filter left members out");
    outcomes.erase(outcomes.begin(), outcomes.begin() + static_cast<std::ptrdiff_t>(first_input_));
    return outcomes;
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

  // Its sender will send a cut archive again, so none of its members may count.
  bool set_aside_cut_archives(const std::vector<Outcome>& outcomes) {
    return take_out([&](const File& file, size_t i) {
      if (!outcomes[i].is_cut || outcomes[i].has_fault(diag::out_of_memory.id)) return false;
      diagnostics_->warn(Message(diag::truncated_file, "{}: none of this archive is counted: {}",
                                 file.origin().native(), outcomes[i].reasons));
      set_aside(file, outcomes[i].reasons + "\nNone of its members was counted.");
      return true;
    });
  }

  // If the files of a batch conflict, there is no telling which are meant for the store.
  void refuse_all(const Report& report) {
    const Error error = report.first_error();
    if (error.message().diagnostic.topic != Topic::conflict) throw Error(error);
    diagnostics_->error(Message(diag::not_for_this_store, "nothing is collected: {}", error.what()));
    take_out([&](const File& file, size_t /*index*/) {
      refuse(file, error.what());
      return true;
    });
  }

  // Returns whether the file has left the batch.
  bool dispose_of(const File& file, const Outcome& outcome) {
    if (outcome.reasons.empty()) return false;
    if (batch_->shrinker) batch_->shrinker->restore(file.path());
    if (outcome.is_merged) {
      set_aside(file, outcome.reasons + "\nIts other members were counted.");
      return false;
    }
    const Recognition found = recognise_file(file.path());
    const Evidence evidence = found.claim.evidence;
    const bool is_text = evidence != Evidence::none && evidence != Evidence::magic;
    if (outcome.has_fault(diag::incompatible_profiles.id)) {
      if (evidence != Evidence::line)
        diagnostics_->error(Message(diag::not_for_this_store, "{}: not collected: it does not fit the store",
                                    file.origin().native()));
    } else if (is_text ? is_bad_text_profile(found, outcome) : is_bad_profile(found, outcome)) {
      set_aside(file, outcome.reasons);
      return false;
    }
    refuse(file, outcome.reasons);
    return true;
  }

  // Text has no magic number. It is taken for a profile if it starts as one of the store's family does.
  [[nodiscard]] bool is_bad_text_profile(const Recognition& found, const Outcome& outcome) const {
    const Traits family = FileFacts{.traits = {family_trait(found.family)}}.trait_values();
    return !find_conflict(family, "", context_->traits, "") && !outcome.reasons.starts_with("line 1:") &&
           !outcome.has_fault("no-records") && !outcome.has_fault("missing-key");
  }

  // An archive of other things, or a file of a store, is no bad profile.
  static bool is_bad_profile(const Recognition& found, const Outcome& outcome) {
    return found.claim.evidence == Evidence::magic || outcome.has_fault(diag::truncated_file.id) ||
           outcome.has_fault(diag::damaged_file.id);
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
  size_t first_input_ = 0;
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
