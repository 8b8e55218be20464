// The inputs that a command line names, their roots, and the filters that choose among them.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/common/scale.h"
#include "stages/read/decompress.h"

namespace profuse {

struct Input {
  [[nodiscard]] bool was_found() const { return root_size > 0; }
  // Returns the path within the named directory in which the file was found, or an empty string.
  [[nodiscard]] std::string relative_path() const { return was_found() ? path.substr(root_size) : ""; }
  // Returns the start of the path that names the file's root, with its slash, or an empty string if it has
  // none. A path that is named ends its root with "/./", as for rsync.
  [[nodiscard]] std::string_view root() const;
  // Returns the path with such a mark, if it has a root.
  [[nodiscard]] std::string path_with_root() const;
  // Returns InputFile::path for a file that is not an archive.
  [[nodiscard]] std::string matching_path() const;

  // For a listed file: whether --roots named it, so that its children are its members.
  [[nodiscard]] bool is_archive_of_roots() const { return has_roots && !was_found(); }
  // For such an archive. Returns the child that holds the member with this matching path, or that is the
  // member, as a part of that path. Returns nothing if the member is outside the folder of roots.
  [[nodiscard]] std::optional<std::string_view> child_with(std::string_view member) const;

  friend bool operator==(const Input& a, const Input& b) { return a.path == b.path && a.weight == b.weight; }

  std::string path;
  Weight weight{};
  size_t root_size = 0;    // of that directory's path, with its slash
  bool is_output = false;  // it is also the output, as in a rolling merge
  bool has_roots = false;  // each child of the named directory or archive is a root, and that itself is none
  // With its slash, if the roots are in this folder of the archive. A job may have a million inputs, and few
  // have one.
  std::shared_ptr<const std::string> roots_folder{};
};

std::string_view without_compression_suffixes(std::string_view path);

// Returns a relative path in the one spelling by which families match files: with no "./", and no suffix of
// compression.
std::string matching_path(std::string_view path);

enum class Weights : u8 { decimal, whole };

// "WEIGHT,PATH"
Input parse_weighted_input(std::string_view text, Weights weights = Weights::decimal);

// Reads a list with one "PATH" or "WEIGHT,PATH" on each line. Blank lines and lines starting with # are
// skipped.
std::vector<Input> read_input_list(const std::string& path, const SizeLimit& limit = {},
                                   Weights weights = Weights::decimal);

// Returns whether the path has an archive's suffix. Content normally decides what a file is, but damage can
// hide it, and a name such as runs.tar.zst then still shows that many profiles may be lost with the file.
bool is_named_as_archive(std::string_view path);

enum class Choice : u8 { take, take_if_archive, exclude };

// Which of the files to merge. --include selects among the members of an archive, whatever its own name,
// unless a glob such as linux-*.tar shows that archives are being chosen.
struct Selection {
  // Applies the filters. `path` holds the file's path within a directory (empty for a named file), then the
  // member's name within each nested archive. A glob is matched against the path from the start of each
  // element to the end, or against the base name if the glob has no slash.
  [[nodiscard]] Choice choose(std::span<const std::string> path) const;
  [[nodiscard]] bool is_excluded(const std::string& path) const;
  [[nodiscard]] bool has_filters() const { return !includes.empty() || !excludes.empty(); }
  // The shard depends on the path alone, so that a file keeps its shard whatever other files there are.
  [[nodiscard]] bool is_in_shard(std::string_view path) const;

  std::vector<std::string> includes;  // if empty, everything is included
  std::vector<std::string> excludes;
  std::string member{};               // if set, only this one of an archive, as InputNames spells it
  bool enters_found_archives = true;  // even those that no --include matches
  u64 shard = 0;
  u64 shards = 1;
};

// Returns the warning for a file that --include leaves out unless it is an archive, and that could not be
// read to find out.
Message unexamined(const Error& error);

}  // namespace profuse
