// From what a command line names to the list of files to merge.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/partial/envelope.h"
#include "stages/common/diagnostics.h"
#include "stages/common/file.h"
#include "stages/read/decompress.h"

namespace profuse {

struct Input {
  [[nodiscard]] bool was_found() const { return root_size > 0; }
  // Within the named directory that it was found in, or empty.
  [[nodiscard]] std::string relative_path() const { return was_found() ? path.substr(root_size) : ""; }

  friend bool operator==(const Input& a, const Input& b) { return a.path == b.path && a.weight == b.weight; }

  std::string path;
  u64 weight = 1;
  size_t root_size = 0;    // of that directory's path, with its slash
  bool is_output = false;  // of a rolling merge
};

// "WEIGHT,PATH"
Input parse_weighted_input(std::string_view text);

// One "PATH" or "WEIGHT,PATH" on each line. Blank lines and lines that start with # are passed over.
std::vector<Input> read_input_list(const std::string& path, const SizeLimit& limit = {});

// Content decides what a file is, but damage can hide it. A name such as runs.tar.zst then still says that
// profiles may be lost with the file.
bool is_named_as_archive(std::string_view path);

enum class Choice : u8 { take, take_if_archive, exclude };

// Which of the files to merge. --include selects among the members of an archive, whatever its own name,
// unless a glob such as linux-*.tar shows that archives are being chosen.
struct Selection {
  // `path` is a file's within a directory (empty for a named file), then its name within each archive. A glob
  // is matched from the start of each of these to the end, or against the base name if it has no slash.
  [[nodiscard]] Choice choose(std::span<const std::string> path) const;
  [[nodiscard]] bool has_filters() const { return !includes.empty() || !excludes.empty(); }
  // By the path alone, so that a file keeps its shard whatever other files there are.
  [[nodiscard]] bool is_in_shard(std::string_view path) const;

  std::vector<std::string> includes;  // none for all
  std::vector<std::string> excludes;
  u64 shard = 0;
  u64 shards = 1;
};

// For a file that --include leaves out unless it is an archive, and that could not be read to find out.
Message unexamined(const Error& error);

// What a job writes, and its lists. They are no inputs where a directory holds them, but are where they are
// named.
struct OwnFiles {
  std::optional<FileIdentity> output{};
  std::vector<FileIdentity> others{};
  bool reads_output = false;  // in a directory too
};

struct Listing {
  std::vector<Input> files;
  std::vector<std::string> directories;  // all that were walked
  std::vector<partial::Skipped> special_files;
  u64 excluded = 0;
  u64 in_other_shards = 0;
  u64 own_files = 0;
  bool holds_output = false;  // a directory does, and no filter leaves it out
};

// Replaces each directory with the files below it, in name order and following links.
Listing list_files(std::span<const Input> named, const Selection& selection, const OwnFiles& own,
                   Diagnostics& diagnostics);

}  // namespace profuse
