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

// Replaces each directory with the files below it, in name order and following links. The file `output` is
// left out where a directory holds it, but not where it is named.
std::vector<Input> expand_directories(std::span<const Input> named, std::optional<FileIdentity> output,
                                      Findings& findings);

}  // namespace profuse
