#include "stages/read/listing.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include <dirent.h>

#include "stages/common/parallel.h"
#include "stages/read/examine.h"
#include "stages/read/loader.h"
#include "stages/read/store_layout.h"

namespace profuse::diag {
constexpr Diagnostic link_loop{"link-loop", "remove the link, or name the files to merge"};
constexpr Diagnostic special_file{"special-file", "to read a pipe, name it as an input"};
constexpr Diagnostic stray_in_store{"stray-in-store", "keep other files outside the store"};
constexpr Diagnostic copied_store{"copied-store", "name only the newer one"};
constexpr Diagnostic output_outside_shard{
    "output-outside-shard", "merge the old output in the last merge, or write the result elsewhere"};
constexpr Diagnostic output_among_roots{
    "output-among-roots",
    "to add to it, name it as an input too; to replace it, leave it out with --exclude=NAME"};
constexpr Diagnostic unreadable_directory{"unreadable-directory",
                                          "make it readable; --exclude leaves it out"};
}  // namespace profuse::diag

namespace profuse {
namespace {

namespace fs = std::filesystem;

// Whether a link leads to the directory that holds it, or to one above that.
bool leads_upwards(const fs::path& link) {
  std::error_code failure;
  const fs::path target = fs::canonical(link, failure) / "";
  return !failure && (fs::canonical(link.parent_path(), failure) / "").native().starts_with(target.native());
}

std::optional<u64> find_store(const std::string& directory, std::span<const DirectoryEntry> entries) {
  const auto may_be_marker = [](const DirectoryEntry& entry) {
    return entry.path.ends_with(store_layout::marker);
  };
  return std::ranges::any_of(entries, may_be_marker) ? store_layout::find_store(directory) : std::nullopt;
}

class DirectoryWalk {
 public:
  DirectoryWalk(const Selection& selection, const OwnFiles& own, Diagnostics& diagnostics, Listing& listing,
                std::string_view suffix_in_roots)
      : selection_(&selection),
        own_(&own),
        diagnostics_(&diagnostics),
        listing_(&listing),
        suffix_in_roots_(suffix_in_roots) {}

  // A path that cannot be examined is listed all the same: reading it reports why.
  void add_named(Input input, Examined examined) {
    const std::optional<struct stat>& status = examined.status;
    input.is_output = status && S_ISREG(status->st_mode) && FileIdentity(*status) == own_->output;
    if (status && input.path != standard_stream && S_ISDIR(status->st_mode)) {
      root_size_ = (fs::path(input.path) / "").native().size();
      is_output_named_ |= FileIdentity(*status) == own_->output && !input.has_roots;
      linked_names_.clear();
      add_directory(input, FileIdentity(*status), examined);
      return;
    }
    note_name(input);
    if (selection_->is_in_shard(input.path)) {
      listing_->pipes += status && !S_ISREG(status->st_mode) ? 1 : 0;
      listing_->files.push_back(std::move(input));
    } else if (input.is_output) {
      throw Error(diag::output_outside_shard,
                  "{}: this input belongs to another shard, and would be overwritten", input.path);
    } else {
      ++listing_->in_other_shards;
    }
  }

  // Of the files that no --include matches, only the archives stay. A root's files do not stay twice.
  void drop_unwanted() {
    constexpr size_t grain = 64;
    std::vector<Input>& files = listing_->files;
    for (const auto& [position, directory] : linked_root_files_) {
      if (unlinked_directories_.contains(directory)) files[position].weight.numerator = 0;
    }
    parallel_for_batches(unmatched_.size(), grain, [&](size_t first, size_t last) {
      Loader loader;
      for (const size_t i : std::span(unmatched_).subspan(first, last - first)) {
        if (!is_archive(files[i].path, loader)) files[i].weight.numerator = 0;
      }
    });
    listing_->excluded += std::erase_if(files, [](const Input& file) { return file.weight.numerator == 0; });
  }

  void check() const {
    if (!output_among_roots_.empty() && !is_output_named_) {
      throw Error(diag::output_among_roots, "{}: this is one of the roots, and would be overwritten",
                  output_among_roots_);
    }
    if (circular_link_.empty() || listing_->has_root_files) return;
    throw Error(diag::link_loop, "{}: a symbolic link leads back to a directory above it", circular_link_);
  }

 private:
  [[nodiscard]] bool is_root_file(const Input& input) const {
    return !suffix_in_roots_.empty() &&
           without_compression_suffixes(input.path).ends_with(suffix_in_roots_) && !input.root().empty();
  }

  void note_name(const Input& input) {
    if (listing_->has_root_files || !is_root_file(input)) return;
    const std::optional<struct stat> status = status_of(input.path, STDIN_FILENO);
    listing_->has_root_files = status && status->st_size > 0;
  }

  bool is_archive(const std::string& path, Loader& loader) const {
    if (is_named_as_archive(path)) return true;
    try {
      return loader.open(path, Loader::Intent::peek) != nullptr;
    } catch (const Error& error) {
      if (error.message().diagnostic != diag::missing_file)
        diagnostics_->warn(Error(unexamined(error)).within(path).message());
      return false;
    }
  }

  void add_directory(const Input& directory, FileIdentity identity, Examined& examined) {
    if (links_above_ == 0) unlinked_directories_.insert(identity);
    auto [entries, failure] = examined.is_link ? read_directory(directory.path)
                                               : std::pair(std::move(examined.entries), examined.failure);
    if (directory.was_found() && is_missing(failure) && entries.empty()) {
      add_file(directory, std::nullopt);  // reading it reports that it vanished
      return;
    }
    if (failure != 0 && is_excluded(directory)) {
      count_excluded(directory);
      return;
    }
    if (failure != 0)
      throw Error(diag::unreadable_directory, "{}: {}", directory.path, describe_errno(failure));
    listing_->directories.push_back(directory.path);
    if (const std::optional<u64> id = find_store(directory.path, entries)) {
      note_store(*id, directory.path, identity);
      std::erase_if(entries, [&](const DirectoryEntry& entry) { return !is_day_of_store(entry.path); });
    }

    ancestors_.push_back(identity);
    add_entries(directory, entries);
    ancestors_.pop_back();
  }

  void add_entries(const Input& directory, std::vector<DirectoryEntry>& entries) {
    for_each_examined(
        entries.size(), [&](size_t i) { return needs_examining(entries[i]) ? &entries[i].path : nullptr; },
        [&](size_t i, Examined child) {
          add_found({std::move(entries[i].path), directory.weight, root_size_, false, directory.has_roots},
                    child);
        });
  }

  void note_store(u64 id, const std::string& path, FileIdentity identity) {
    const auto& [first, first_identity] = stores_.try_emplace(id, path, identity).first->second;
    if (first_identity != identity) {
      diagnostics_->warn(Message(diag::copied_store,
                                 "{}: this store and {} are copies of one, so what both hold counts twice",
                                 path, first));
    }
  }

  // Anything else in a store would be counted beside its days. A hidden file may be one that rsync is
  // copying.
  bool is_day_of_store(const std::string& path) {
    const std::string name = fs::path(path).filename();
    const std::optional<struct stat> status = status_of(path, STDIN_FILENO);
    if (store_layout::day_of_file(name)) {
      if (status && status->st_size == 0)
        throw Error(diag::damaged_store, "{}: this day's file is empty", path);
      return true;
    }
    if (!status || name.starts_with('.') || name == store_layout::marker || name == store_layout::rejected ||
        name == "lost+found")
      return false;
    const FileIdentity identity(*status);
    if (identity == own_->output || std::ranges::find(own_->others, identity) != own_->others.end()) {
      ++listing_->own_files;
    } else {
      ++listing_->excluded;
      diagnostics_->warn(
          Message(diag::stray_in_store, "{}: left out: it is in a store, but is not one of its days", path));
    }
    return false;
  }

  // Returns whether an --exclude glob matches the directory, as NAME or as NAME/*.
  [[nodiscard]] bool is_excluded(const Input& directory) const {
    return directory.was_found() && std::ranges::any_of(std::array{"", "/*"}, [&](const char* suffix) {
             return selection_->is_excluded(directory.relative_path() + suffix);
           });
  }

  void count_excluded(const Input& input) {
    listing_->excluded += selection_->is_in_shard(input.relative_path()) ? 1 : 0;
  }

  [[nodiscard]] bool is_child_of_roots(const Input& input) const {
    return input.has_roots && input.path.find('/', root_size_) == std::string::npos;
  }

  [[nodiscard]] bool needs_examining(const DirectoryEntry& entry) const {
    return (entry.type != DT_REG || own_->may_be_files) &&
           !store_layout::is_private(std::string_view(entry.path).substr(root_size_));
  }

  void add_found(Input input, Examined& examined) {
    if (store_layout::is_private(input.relative_path())) {
      ++listing_->own_files;
      return;
    }
    const std::optional<struct stat>& status = examined.status;
    if (!status || !S_ISDIR(status->st_mode)) {
      add_file(std::move(input), status);
    } else if (FileIdentity(*status) == own_->output) {
      pass_over_output(input);
    } else if (is_child_of_roots(input) && is_excluded(input)) {
      count_excluded(input);
    } else {
      add_subdirectory(input, FileIdentity(*status), examined);
    }
  }

  // A child of --roots may be an earlier result, or the only copy of a run.
  void pass_over_output(const Input& directory) {
    ++listing_->own_files;
    std::error_code ignored;
    if (is_child_of_roots(directory) && !is_excluded(directory) && !fs::is_empty(directory.path, ignored))
      output_among_roots_ = directory.path;
  }

  void add_subdirectory(const Input& directory, FileIdentity identity, Examined& examined) {
    const bool is_link = examined.is_link;
    if (std::ranges::find(ancestors_, identity) != ancestors_.end() ||
        (is_link && leads_upwards(directory.path))) {
      if (circular_link_.empty()) circular_link_ = directory.path;
      return;
    }
    // Directories that link to one another have more paths than could be listed.
    if (is_link && !linked_directories_.insert(identity).second && !circular_link_.empty()) return;
    links_above_ += is_link ? 1 : 0;
    add_directory(directory, identity, examined);
    links_above_ -= is_link ? 1 : 0;
  }

  // `status` is empty if the file could not be examined, or need not be.
  void add_file(Input input, const std::optional<struct stat>& status) {
    const std::string relative_path = input.relative_path();
    const Choice choice = selection_->choose({&relative_path, 1});
    const bool is_special = status && !S_ISREG(status->st_mode);
    const bool is_ours =
        status && !is_special && choice != Choice::exclude && is_own(input, choice, FileIdentity(*status));
    const bool is_linked = choice == Choice::take && links_above_ > 0 && is_root_file(input);
    const bool is_repeated =
        is_linked && !linked_names_.emplace(ancestors_.back(), fs::path(input.path).filename()).second;
    if (choice == Choice::take) note_name(input);
    if (!selection_->is_in_shard(relative_path)) {
      ++listing_->in_other_shards;
    } else if (choice == Choice::exclude || is_repeated || (choice != Choice::take && is_special)) {
      ++listing_->excluded;
    } else if (is_special) {
      const Message reason(diag::special_file, "passed over: not a regular file");
      listing_->special_files.push_back(
          {input.path, reason.cause, 0, partial::SkipKind::special, std::string(reason.diagnostic.id)});
      diagnostics_->warn(Error(reason).within(input.path).message());
    } else if (is_ours) {
      ++listing_->own_files;
    } else {
      if (choice != Choice::take) unmatched_.push_back(listing_->files.size());
      if (is_linked) linked_root_files_.emplace_back(listing_->files.size(), ancestors_.back());
      listing_->files.push_back(std::move(input));
    }
  }

  bool is_own(Input& input, Choice choice, FileIdentity identity) {
    if (identity != own_->output) return std::ranges::find(own_->others, identity) != own_->others.end();
    input.is_output = true;
    Loader loader;
    listing_->holds_output |= choice == Choice::take || is_archive(input.path, loader);
    return !own_->reads_output;
  }

  const Selection* selection_;
  const OwnFiles* own_;
  std::map<u64, std::pair<std::string, FileIdentity>> stores_;  // the first with each id
  Diagnostics* diagnostics_;
  Listing* listing_;
  std::string_view suffix_in_roots_;
  std::string circular_link_;  // the first
  std::string output_among_roots_;
  bool is_output_named_ = false;
  size_t links_above_ = 0;  // on the way from the named directory to the one that is being listed
  std::set<FileIdentity> unlinked_directories_;
  std::set<FileIdentity> linked_directories_;
  std::vector<std::pair<size_t, FileIdentity>> linked_root_files_;  // positions, and their directories
  std::set<std::pair<FileIdentity, std::string>> linked_names_;     // of such files below the named directory
  size_t root_size_ = 0;  // of the named directory's path, with its slash
  std::vector<FileIdentity> ancestors_;
  std::vector<size_t> unmatched_;  // positions in the listing
};

}  // namespace

Listing list_files(std::span<const Input> named, const Selection& selection, const OwnFiles& own,
                   Diagnostics& diagnostics, std::string_view suffix_in_roots) {
  Listing listing;
  DirectoryWalk walk(selection, own, diagnostics, listing, suffix_in_roots);
  for_each_examined(
      named.size(), [&](size_t i) { return &named[i].path; },
      [&](size_t i, Examined examined) { walk.add_named(named[i], std::move(examined)); });
  walk.check();
  walk.drop_unwanted();
  return listing;
}

}  // namespace profuse
