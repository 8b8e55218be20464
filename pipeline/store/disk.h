// Changes to directories that must survive a crash. Each function throws an Error that names the path.
#pragma once

#include <filesystem>
#include <set>
#include <vector>

#include "formats/common/error.h"
#include "stages/common/file.h"

namespace profuse::collect {

using Path = std::filesystem::path;

Error cannot(std::string_view action, const Path& path, int code);

u64 random_number();

// The entries of a directory, in name order. A directory that does not exist has none.
std::vector<Path> entries_of(const Path& directory);
std::optional<struct stat> link_status(const Path& path);
void remove_tree(const Path& path);
// Removes the directories of a tree that have no file below them.
void remove_if_empty(const Path& directory);

// Takes an exclusive lock, which lasts until the descriptor is closed or the process ends. Returns a closed
// descriptor if the directory is gone, or if another process has the lock.
Descriptor try_lock(const Path& directory);

// Remembers the directories that were changed, to sync each of them once.
class Changes {
 public:
  void make_directories(const Path& directory);
  // Renames a file unless the new name is taken. Returns 0 or an errno value.
  int move(const Path& from, const Path& to);
  // Gives the file a second name, or copies it where that cannot be done.
  void duplicate(const Path& from, const Path& to);
  void note(const Path& changed_entry) { directories_.insert(changed_entry.parent_path()); }
  void sync();

 private:
  std::set<Path> directories_;
};

}  // namespace profuse::collect
