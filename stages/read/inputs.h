// From what a command line names to the list of files to merge.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "stages/common/file.h"
#include "stages/common/findings.h"

namespace profuse {

struct Input {
  std::string path;
  u64 weight = 1;

  friend bool operator==(const Input&, const Input&) = default;
};

// "WEIGHT,PATH"
Input parse_weighted_input(std::string_view text);

// One "PATH" or "WEIGHT,PATH" on each line. Blank lines and lines that start with # are passed over.
std::vector<Input> read_input_list(const std::string& path);

// Which of the files to merge.
struct Selection {
  // For a path within a directory or an archive. A glob with no slash is matched against the base name.
  [[nodiscard]] bool takes(const std::string& relative_path) const;
  // By the path alone, so that a file keeps its shard whatever other files there are.
  [[nodiscard]] bool is_in_shard(std::string_view path) const;

  std::vector<std::string> includes;  // none for all
  std::vector<std::string> excludes;
  u64 shard = 0;
  u64 shards = 1;
};

struct Listing {
  std::vector<Input> files;
  std::vector<std::string> directories;  // all that were walked
};

// Replaces each directory with the files below it, in name order and following links. The job's `outputs` are
// left out where a directory holds them, but not where they are named.
Listing list_files(std::span<const Input> named, const Selection& selection,
                   std::span<const FileIdentity> outputs, Findings& findings);

}  // namespace profuse
