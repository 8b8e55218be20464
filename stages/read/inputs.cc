#include "stages/read/inputs.h"

#include <algorithm>
#include <filesystem>

#include <fnmatch.h>

#include "formats/common/name.h"
#include "formats/common/text.h"
#include "stages/read/loader.h"

namespace profuse::diag {
constexpr Diagnostic link_loop{"link-loop", "remove the link, or name the files to merge"};
constexpr Diagnostic special_file{"special-file", "to read a pipe, name it as an input"};
constexpr Diagnostic invalid_weight{"invalid-weight"};
}  // namespace profuse::diag

namespace profuse {
namespace {

namespace fs = std::filesystem;

bool any_matches(const std::vector<std::string>& globs, const std::string& path) {
  const char* base_name = path.c_str() + (path.rfind('/') + 1);
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    return ::fnmatch(glob.c_str(), glob.find('/') == std::string::npos ? base_name : path.c_str(), 0) == 0;
  });
}

class DirectoryWalk {
 public:
  DirectoryWalk(const Selection& selection, std::span<const FileIdentity> outputs, Findings& findings,
                Listing& listing)
      : selection_(&selection), outputs_(outputs), findings_(&findings), listing_(&listing) {}

  // A path that cannot be examined is listed all the same: reading it reports why.
  void add_named(const Input& input) {
    struct stat status{};
    if (input.path != standard_stream && ::stat(input.path.c_str(), &status) == 0 &&
        S_ISDIR(status.st_mode)) {
      root_size_ = (fs::path(input.path) / "").native().size();
      add_directory(input, FileIdentity(status));
    } else if (selection_->is_in_shard(input.path)) {
      listing_->files.push_back(input);
    }
  }

 private:
  void add_directory(const Input& directory, FileIdentity identity) {
    if (std::ranges::find(ancestors_, identity) != ancestors_.end()) {
      throw Error(diag::link_loop, "{}: a symbolic link leads back to a directory above it", directory.path);
    }
    std::vector<std::string> paths;
    std::error_code failure;
    for (fs::directory_iterator entry(directory.path, failure), end; entry != end; entry.increment(failure)) {
      paths.push_back(entry->path());
    }
    if (failure) throw Error(diag::unreadable_file, "{}: {}", directory.path, failure.message());
    listing_->directories.push_back(directory.path);
    std::ranges::sort(paths);

    ancestors_.push_back(identity);
    for (std::string& path : paths) add_found({std::move(path), directory.weight});
    ancestors_.pop_back();
  }

  void add_found(Input input) {
    struct stat status{};
    const bool is_known = ::stat(input.path.c_str(), &status) == 0;
    if (is_known && S_ISDIR(status.st_mode)) {
      add_directory(input, FileIdentity(status));
      return;
    }
    const std::string relative_path = input.path.substr(root_size_);
    if (!selection_->takes(relative_path) || !selection_->is_in_shard(relative_path)) return;
    if (is_known && !S_ISREG(status.st_mode)) {
      findings_->warn(Message(diag::special_file, "{}: passed over: not a regular file", input.path));
    } else if (!is_known || std::ranges::find(outputs_, FileIdentity(status)) == outputs_.end()) {
      listing_->files.push_back(std::move(input));
    }
  }

  const Selection* selection_;
  std::span<const FileIdentity> outputs_;
  Findings* findings_;
  Listing* listing_;
  size_t root_size_ = 0;  // of the named directory's path, with its slash
  std::vector<FileIdentity> ancestors_;
};

Input parse_list_line(std::string_view line) {
  const size_t comma = line.find(',');
  if (comma == std::string_view::npos) return {std::string(line)};
  // A comma usually ends a weight, but a path may have one too.
  std::error_code ignored;
  if (!parse_number(line.substr(0, comma)) && fs::exists(line, ignored)) return {std::string(line)};
  return parse_weighted_input(line);
}

}  // namespace

Input parse_weighted_input(std::string_view text) {
  const size_t comma = text.find(',');
  const std::optional<u64> weight = parse_number(text.substr(0, comma));
  if (comma == std::string_view::npos || comma + 1 == text.size() || weight.value_or(0) == 0) {
    throw Error(diag::invalid_weight, "'{}' is not WEIGHT,FILE: input weight must be a positive integer",
                text);
  }
  return {std::string(text.substr(comma + 1)), weight.value_or(0)};
}

std::vector<Input> read_input_list(const std::string& path) {
  std::vector<Input> inputs;
  for_each_listed(path, [&](std::string_view line) { inputs.push_back(parse_list_line(line)); });
  return inputs;
}

bool Selection::takes(const std::string& relative_path) const {
  return (includes.empty() || any_matches(includes, relative_path)) && !any_matches(excludes, relative_path);
}

bool Selection::is_in_shard(std::string_view path) const {
  return shards == 1 || md5_hash(fs::path(path).lexically_normal().native()) % shards == shard;
}

Listing list_files(std::span<const Input> named, const Selection& selection,
                   std::span<const FileIdentity> outputs, Findings& findings) {
  Listing listing;
  DirectoryWalk walk(selection, outputs, findings, listing);
  for (const Input& input : named) walk.add_named(input);
  return listing;
}

}  // namespace profuse
