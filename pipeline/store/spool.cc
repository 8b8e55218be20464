#include "pipeline/store/spool.h"

#include "pipeline/families.h"
#include "pipeline/mergers.h"
#include "pipeline/store/batch.h"
#include "pipeline/store/triage.h"
#include "stages/read/store_layout.h"

namespace profuse::diag {
constexpr Diagnostic store_as_spool{"store-as-spool", "to combine stores, name them all to `profuse merge`"};
}  // namespace profuse::diag

namespace profuse::collect {
namespace {

using store_layout::is_store;

// Programs such as rsync close a file under such a name, or in such a folder, and then rename it. The roots
// of processes only mirror the build's directories, such as libtool's .libs.
bool is_temporary(const Path& relative_path) {
  if (*relative_path.begin() == spooled_roots) return false;
  return std::ranges::any_of(relative_path, [](const std::string& name) {
    return name.starts_with('.') || name.ends_with(".tmp") || name.ends_with(".part");
  });
}

bool is_plain_directory(const Path& path) {
  std::error_code ignored;
  return is_directory(symlink_status(path, ignored));
}

class Scanner {
 public:
  Scanner(const Spool& spool, const ScanRules& rules, Diagnostics& diagnostics)
      : spool_(&spool), rules_(&rules), diagnostics_(&diagnostics) {}

  void add_directory(const Path& name) {
    const Path directory = spool_->directory / name;
    if (rules_->before_listing) rules_->before_listing(directory);
    for (const Path& path : entries_of(directory)) {
      if (!store_layout::is_private(path.filename().native())) add(name / path.filename());
    }
  }

  void add(const Path& name) try {
    const Path path = spool_->directory / name;
    std::optional<struct stat> status = link_status(path);
    if (status && S_ISLNK(status->st_mode) && rules_->only_reads) {
      status = status_of(path, STDIN_FILENO);
      if (status && S_ISDIR(status->st_mode)) status = link_status(path);
    }
    if (!status) return;
    if (S_ISDIR(status->st_mode)) {
      const bool is_postponed = spool_->is_private && rules_->postpones_roots && name == spooled_roots;
      const bool is_excluded =
          spool_->has_roots && !name.has_parent_path() && rules_->selection->is_excluded(name);
      if (!is_postponed && !is_excluded && !is_store(path)) add_directory(name);
    } else if (rules_->refused->contains(Stamp(*status))) {
      result.refused.emplace(*status);
    } else {
      add_file(name, *status);
    }
  } catch (const Error& error) {
    diagnostics_->warn(
        Message(diag::left_in_spool, "{}; collect it as a user who can read it", error.what()));
  }

  Scan result;

 private:
  void add_file(const Path& name, const struct stat& status) {
    const Path path = spool_->directory / name;
    const std::string relative_path = spool_->only.empty() ? name.native() : "";
    const Choice choice =
        spool_->only.empty() ? rules_->selection->choose({&relative_path, 1}) : Choice::take;
    if (choice == Choice::exclude) return;
    if (!S_ISREG(status.st_mode)) {
      result.refused.emplace(status);
      if (choice == Choice::take)
        diagnostics_->warn(Message(diag::left_in_spool, "{}: left alone: not a regular file", path.native()));
      return;
    }
    const FirstLook look =
        spool_->is_private ? FirstLook{true} : look_at(path, choice, !spool_->only.empty());
    if (!look.may_be_profile) {
      if (choice == Choice::take) result.refused.emplace(status);
      result.expects_profiles |= choice == Choice::take && is_named_as_profile(all_families(), name.native());
      if (!spool_->only.empty())
        diagnostics_->warn(Message(diag::left_in_spool, "{}: left alone: not a profile", path.native()));
      return;
    }
    const Writers::State writers = writers_.of(path);
    std::chrono::milliseconds wait{};
    if (is_temporary(name)) {
      wait = quiet_time_left(status, rules_->quiet_period, QuietSince::any_change);
    } else if (writers == Writers::State::unknown) {
      wait = quiet_time_left(status, rules_->quiet_period, QuietSince::write);
    }
    if (writers == Writers::State::present || wait.count() > 0) {
      result.unfinished.push_back(path);
      result.expects_profiles |= look.stray_family.empty();
      if (writers != Writers::State::present) result.quiet_time_left = std::max(result.quiet_time_left, wait);
    } else {
      result.finished.push_back({name, Stamp(status), look.stray_family});
    }
  }

  const Spool* spool_;
  const ScanRules* rules_;
  Diagnostics* diagnostics_;
  Writers writers_;
};

void add_batch_folders(const Path& directory, bool is_recursive, std::vector<Path>& folders) {
  for (const Path& path : entries_of(directory)) {
    const std::string name = path.filename();
    if (name.starts_with(Batch::folder_prefix)) {
      folders.push_back(path);
    } else if (is_recursive && is_plain_directory(path) && !store_layout::is_private(name) &&
               !is_store(path) && ::access(path.c_str(), R_OK | X_OK) == 0) {
      add_batch_folders(path, true, folders);
    }
  }
}

}  // namespace

Spool Spool::named(const std::string& path) {
  const Path given(path);
  std::error_code ignored;
  if (is_directory(given, ignored)) return {given};
  return {given.has_parent_path() ? given.parent_path() : ".", given.filename()};
}

void check_is_no_store(const Spool& spool) {
  if (is_store(spool.directory))
    throw Error(diag::store_as_spool, "{}: a store cannot be a spool", spool.path().native());
}

std::vector<Path> find_batch_folders(const Spool& spool) {
  std::vector<Path> folders;
  add_batch_folders(spool.directory, spool.only.empty(), folders);
  return folders;
}

Scan scan(const Spool& spool, const ScanRules& rules, Diagnostics& diagnostics) {
  check_is_no_store(spool);
  Scanner scanner(spool, rules, diagnostics);
  spool.only.empty() ? scanner.add_directory("") : scanner.add(spool.only);
  return std::move(scanner.result);
}

}  // namespace profuse::collect
