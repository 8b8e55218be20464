// Writes a tree of files. A file system cannot replace many files in one step, so every file is written and
// synced beside its place before any is replaced. Other files under the root are left alone.
#pragma once

#include <atomic>
#include <string>

#include "stages/write/artefact.h"

namespace profuse {

class TreeOutput {
 public:
  // Throws an Error if a file's path would leave the root, also through a link, or cannot be that of a file.
  // It changes nothing. The tree must outlive this object.
  TreeOutput(std::string root, const Tree& tree);

  // Makes the root if it is missing. Throws an Error, with no file replaced, if a file cannot be prepared. If
  // one cannot be put in place, the others are taken back. A replaced file keeps its mode and owner. A
  // symbolic link in a file's place is replaced and not followed, since it may lead out of the root. Sets
  // `is_written` once all are in place.
  void commit(std::atomic<bool>& is_written) const;

 private:
  std::string root_;
  const Tree* tree_;
};

}  // namespace profuse
