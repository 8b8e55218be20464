// From the inputs that are named to the list of files to merge.
#pragma once

#include "formats/partial/envelope.h"
#include "stages/common/diagnostics.h"
#include "stages/common/file.h"
#include "stages/read/inputs.h"

namespace profuse {

// The files that a job writes, or the root of its tree, and its list files. They are skipped when found in an
// input directory, but are read when named as inputs.
struct OwnFiles {
  std::optional<FileIdentity> output{};
  std::vector<FileIdentity> others{};
  bool may_be_files = true;   // if none is a file, a directory's files need not be examined
  bool reads_output = false;  // read the output as an input even when it is found in a directory
};

struct Listing {
  std::vector<Input> files;
  std::vector<std::string> directories;  // all that were walked
  std::vector<partial::Skipped> special_files;
  u64 excluded = 0;
  u64 in_other_shards = 0;
  u64 own_files = 0;
  u64 pipes = 0;                // among the files
  bool has_root_files = false;  // in any shard, a file in a root has list_files's suffix, and is not empty
  bool holds_output = false;    // an input directory holds the output, and no filter leaves it out
};

// Replaces each directory with the files below it, in name order and following links. A link that leads in
// a circle is an error, unless some file has `suffix_in_roots`, since build trees have such links. Such a
// file is not listed through a link to a directory that is listed anyway, or through a second link to one.
Listing list_files(std::span<const Input> named, const Selection& selection, const OwnFiles& own,
                   Diagnostics& diagnostics, std::string_view suffix_in_roots = {});

}  // namespace profuse
