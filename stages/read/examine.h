// Asks the file system about many paths in parallel, for a walk that takes them in order.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "stages/common/file.h"

namespace profuse {

struct Examined {
  std::optional<struct stat> status{};  // links are followed; empty if it could not be examined, or was not
  bool is_link = false;
  // Of a directory, as from read_directory. One behind a link is not read, since a walk may not enter it.
  std::vector<DirectoryEntry> entries{};
  int failure = 0;
};

// Calls visit(i, examined) on this thread for each i below `count`, in order. path_of(i) is called some time
// before that, and returns null for a path that need not be examined.
void for_each_examined(size_t count, const std::function<const std::string*(size_t)>& path_of,
                       const std::function<void(size_t, Examined)>& visit);

}  // namespace profuse
