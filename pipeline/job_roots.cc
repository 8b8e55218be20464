// What a job does with the other files in a root, which is often a build tree.
//
// A bystander is a file in a directory or an archive that does not have the suffix of the family of roots,
// and is no archive, partial merge or stream. If the job turns out to be for that family, bystanders are
// passed over. In any other job they are ordinary inputs. Which it is may be known only at the end, so their
// faults are held until then.
//
// A bystander that is a sound profile is passed over only where that cannot hide a mistake: if the output is
// a directory, or if it is a stray or may not be a profile at all. Otherwise job_families.cc decides.
#include "pipeline/job.h"

namespace profuse::diag {
constexpr Diagnostic profiles_passed_over{"profiles-passed-over", "", Topic::loss};
}  // namespace profuse::diag

namespace profuse {
namespace {

// Whether the file may have held any number of a root's files before it was damaged.
bool may_hold_root_files(const LoadedInput& loaded, const Loader& loader) {
  if (loader.was_partial() || loaded.path.ends_with(".partial") || is_named_as_archive(loaded.path))
    return true;
  return loaded.fault &&
         (loader.was_compressed() || (loaded.ends_archive && loaded.fault->diagnostic != diag::zero_filled));
}

}  // namespace

void Job::look_at_output() {
  if (roots_ == nullptr || options_->product != Product::profile || error_unless_tree_) return;
  const std::string& output = options_->output;
  if (std::string name = Input{output}.matching_path(); name.ends_with(roots_->suffix_in_roots)) {
    single_root_file_ = std::move(name);
    return;
  }
  std::error_code ignored;
  is_output_for_others_ = family_by_suffix(families_, output) != nullptr ||
                          (!is_inherited(output) && std::filesystem::is_regular_file(output, ignored));
}

// collect deletes an input of which nothing was skipped, so it passes nothing over.
void Job::place_in_root(Lane& lane, LoadedInput& loaded) {
  InFlightFile& file = lane.file;
  file.root = std::move(loaded.root);
  if (file.root.empty() && !single_root_file_.empty()) loaded.path = single_root_file_;
  if (file.root.empty() || roots_ == nullptr || options_->product == Product::sections) return;
  if (!loaded.path.ends_with(roots_->suffix_in_roots)) {
    file.is_bystander = !may_hold_root_files(loaded, lane.loader);
  } else if (!has_root_files_) {
    has_root_files_ = true;
  }
}

bool Job::roots_may_give_way() const { return options_->failure_policy.skips() && !error_unless_tree_; }

// What a later member of an archive is cannot be known yet.
bool Job::may_be_passed(const InFlightFile& file, const Recognition& recognition) const {
  const bool is_member = file.input != input_index(file_of(file.input));
  if (!file.is_bystander || !(has_listed_root_files_ || is_member) || roots_may_give_way() ||
      is_output_for_others_ || !options_->only_family.empty())
    return false;
  const Claim& claim = recognition.claim;
  return error_unless_tree_ || recognition.is_stray || claim.is_doubtful ||
         claim.evidence == Evidence::prefix;
}

// For after the last file.
bool Job::is_for_roots() const {
  if (roots_ == nullptr || is_for_others(*roots_)) return false;
  if (options_->only_family == roots_->name) return true;
  if (!has_root_files_) return false;
  const std::set<std::string_view> counted = counted_families();
  if (!counted.empty()) return counted.contains(roots_->name);
  return !roots_may_give_way() || !is_outranked(*roots_);
}

// Leaves in `waiting` only the files that may be foreign.
void Job::finalise_bystanders(std::vector<UncountedFiles>& waiting) {
  Statistics& statistics = report_->statistics;
  const bool passes_over = is_for_roots();
  for (Lane& lane : lanes_) {
    for (HeldFault& fault : std::exchange(lane.held_faults, {})) {
      if (!passes_over) {
        report(std::move(fault), statistics);
        continue;
      }
      statistics.skipped.erase(fault.input);
      statistics.faults.erase(fault.input);
      ++statistics.manifest.excluded;
    }
  }
  // A family's sums can only be discarded as a whole.
  std::set<std::string_view> needed = counted_families();
  for (const UncountedFiles& files : waiting) {
    if (!files.first.may_be_passed) needed.insert(files.first.merger->name());
  }
  std::vector<UncountedFiles> foreign;
  for (UncountedFiles& files : waiting) {
    const std::string_view family = files.first.merger->name();
    if (passes_over && !needed.contains(family)) {
      for (const auto& [input, bytes] : files.inputs) {
        diagnostics_->note(Message(diag::profiles_passed_over, "passed over: it is from {}", family), input);
        ++statistics.manifest.excluded;
      }
      cohorts_->discard(family);
      report_->has_discarded_sums = true;
    } else if (may_be_foreign(files.first)) {
      foreign.push_back(std::move(files));
    } else {
      count_or_skip(files, std::nullopt);
    }
  }
  waiting = std::move(foreign);
}

}  // namespace profuse
