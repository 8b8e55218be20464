// Tells whether any process may still write to a file.
#pragma once

#include <chrono>

#include "pipeline/store/disk.h"

namespace profuse::collect {

// Enough of a file's status to notice a later write.
struct Stamp {
  explicit Stamp(const struct stat& status)
      : identity(status),
        size(status.st_size),
        seconds(status.st_mtim.tv_sec),
        nanoseconds(status.st_mtim.tv_nsec) {}

  friend auto operator<=>(const Stamp&, const Stamp&) = default;

  FileIdentity identity;
  off_t size;
  time_t seconds;
  long nanoseconds;
};

// Whether other hosts may write to this directory, unseen by leases and by inotify.
bool is_remote(const Path& directory);

// It caches what it finds, so use a new one for each look at a set of files.
class Writers {
 public:
  enum class State : u8 {
    none,     // nobody has the file open or mapped for writing
    present,  // somebody has
    unknown,  // the system will not say, so only a quiet period can tell
  };

  State of(const Path& file);

 private:
  bool is_mapped(ino_t inode);

  std::optional<std::set<ino_t>> mapped_;
};

enum class QuietSince : u8 {
  write,
  any_change,  // also of its name or its times, which a program that copies sets back before it renames
};

std::chrono::milliseconds quiet_time_left(const struct stat& status, std::chrono::milliseconds period,
                                          QuietSince since);

}  // namespace profuse::collect
