// What a job does with the other files in a root, which is often a build tree.
//
// A bystander is a file in a directory or an archive that does not have the suffix of the family of roots. If
// the job turns out to be for that family, bystanders are passed over. In any other job they are ordinary
// inputs. Which it is may be known only at the end, so their faults are held until then.
//
// Passing over must not hide a mistake, so there are exceptions:
//
// - A container (an archive, a stream or a partial merge) is read. A damaged one stays a bad file, unless it
//   lies in a root that has files of its own and none of it was counted.
// - A profile of another family, sound or not, is an ordinary input unless the command says that roots are
//   meant, or it is a stray or may be no profile at all. job_families.cc then decides.
#include "pipeline/job.h"

namespace profuse::diag {
constexpr Diagnostic profiles_passed_over{"profiles-passed-over", "", Topic::loss};
constexpr Diagnostic root_passed_over{
    "root-passed-over", "if it is not meant as a root, leave it out with --exclude", Topic::loss};
constexpr Diagnostic root_in_root{"root-in-root",
                                  "if it is a copy or an earlier result, leave it out with --exclude"};
}  // namespace profuse::diag

namespace profuse {
namespace {

using FoundRoots = std::map<std::string, InputIndex>;

// Whether the file may have held any number of a root's files before it was damaged.
bool may_be_container(const LoadedInput& loaded, const Loader& loader) {
  if (loader.was_partial() || loaded.path.ends_with(".partial") || is_named_as_archive(loaded.path))
    return true;
  return loaded.fault &&
         (loader.was_compressed() || (loaded.ends_archive && loaded.fault->diagnostic != diag::zero_filled));
}

// Whether a name starts with that of one of the roots.
bool is_within(const FoundRoots& roots, const std::string& name) {
  for (size_t end = name.find_first_of("/:"); end != std::string::npos;
       end = name.find_first_of("/:", end + 1)) {
    if (roots.contains(name.substr(0, end + 1))) return true;
  }
  return false;
}

bool has_root_in_archive(const FoundRoots& roots, const Input& archive) {
  const std::string start = archive.path + ":";
  const auto next = roots.lower_bound(start);
  return next != roots.end() && next->first.starts_with(start);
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

// Whether an option chooses their family, or the output is a directory.
bool Job::are_roots_meant() const { return options_->only_family == roots_->name || error_unless_tree_; }

// collect deletes an input of which nothing was skipped, so it passes nothing over.
void Job::place_in_root(Lane& lane, LoadedInput& loaded) {
  InFlightFile& file = lane.file;
  file.root = std::move(loaded.root);
  if (file.root.empty() && !single_root_file_.empty()) loaded.path = single_root_file_;
  if (file.root.empty() || roots_ == nullptr || options_->product == Product::sections) return;
  const Input& input = report_->inputs.files[file_of(file.input)];
  if (loaded.path.ends_with(roots_->suffix_in_roots)) {
    if (!loaded.content.bytes.empty()) keep_first(lane.roots, file.root, file.input);
  } else if (may_be_container(loaded, lane.loader)) {
    file.bystander = Bystander::container;
  } else if (input.has_roots && input.was_found() && file.root.size() == input.root_size) {
    file.bystander = Bystander::lost_root;
  } else if (are_roots_meant() || !is_named_as_profile(families_, loaded.path)) {
    file.bystander = Bystander::plain;
  }
}

void Job::note_container(Lane& lane) {
  InFlightFile& file = lane.file;
  if (file.bystander == Bystander::no) return;
  file.bystander = Bystander::container;
  lane.containers.emplace_back(file.root, file.input);
}

// For once the file's content is known. An archive may have a root's files among its later members.
void Job::classify_in_root(Lane& lane, const Recognition& recognition) const {
  InFlightFile& file = lane.file;
  const Claim& claim = recognition.claim;
  file.is_own_root = claim.is_own_root;
  if (file.bystander == Bystander::no) return;
  if (recognition.family == roots_->name) {
    if (claim.is_own_root || file.content.is_partial()) note_container(lane);
    return;
  }
  if (claim.evidence == Evidence::magic && !are_roots_meant()) file.bystander = Bystander::no;
  const bool is_member = file.input != input_index(file_of(file.input));
  const bool is_unlikely = (recognition.is_stray || claim.is_doubtful) && !options_->failure_policy.skips() &&
                           !is_output_for_others_ && options_->only_family.empty();
  file.may_be_passed = file.bystander == Bystander::plain && (has_listed_root_files_ || is_member) &&
                       (are_roots_meant() || is_unlikely);
}

// For after the last file.
bool Job::is_for_roots() const {
  if (roots_ == nullptr || is_for_others(*roots_)) return false;
  if (options_->only_family == roots_->name) return true;
  if (!has_listed_root_files_ && found_roots_.empty()) return false;
  const std::set<std::string_view> counted = counted_families();
  if (!counted.empty()) return counted.contains(roots_->name);
  return are_roots_meant() || !options_->failure_policy.skips() || !is_outranked(*roots_);
}

void Job::finalise_held_faults(bool passes_over) {
  Statistics& statistics = report_->statistics;
  const auto is_passed = [&](const HeldFault& fault) {
    if (!passes_over || fault.bystander != Bystander::container) return passes_over;
    return is_within(found_roots_, fault.root) &&
           !has_root_in_archive(found_roots_, report_->inputs.files[file_of(fault.input)]);
  };
  if (passes_over) warn_of_nested_roots();
  for (Lane& lane : lanes_) {
    for (HeldFault& fault : std::exchange(lane.held_faults, {})) {
      if (!is_passed(fault)) {
        report(std::move(fault), statistics);
        continue;
      }
      if (fault.bystander != Bystander::plain)
        diagnostics_->warn(Message(diag::root_passed_over, "passed over: {}", fault.reason.text()),
                           fault.input);
      statistics.skipped.erase(fault.input);
      statistics.faults.erase(fault.input);
      ++statistics.manifest.excluded;
    }
  }
}

// A backup in a build tree, or an earlier result, counts twice.
void Job::warn_of_nested_roots() {
  const Message nested(diag::root_in_root,
                       "this is counted too, although it lies in a root with files of its own");
  for (const Lane& lane : lanes_) {
    for (const auto& [root, input] : lane.containers) {
      if (!report_->statistics.skipped.contains(input) && is_within(found_roots_, root))
        diagnostics_->warn(nested, input);
    }
  }
  for (const auto& [root, input] : found_roots_) {
    if (root.ends_with(':') && is_within(found_roots_, root.substr(0, root.size() - 1)))
      diagnostics_->warn(nested, input);
  }
}

// Leaves in `waiting` only the files that may be foreign.
void Job::finalise_sound_bystanders(bool passes_over, std::vector<UncountedFiles>& waiting) {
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
        ++report_->statistics.manifest.excluded;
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
