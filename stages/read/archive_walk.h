// Walks the files that a Selection takes from an archive, and from the archives nested in it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stages/read/inputs.h"
#include "stages/read/loader.h"

namespace profuse {

// Use it from one thread at a time.
class ArchiveWalk {
 public:
  // A member that the loader has opened, or a fault.
  struct Step {
    std::string name;  // "member" or "inner-archive:member"; empty for the outermost archive itself
    std::optional<Message> fault{};
    bool is_empty = false;      // the fault is only that an archive has no members
    bool ends_archive = false;  // the fault also loses the archive's remaining members
    std::string path{};         // of a member that was opened, within the innermost archive
  };

  // `input` is the archive's file, and must outlive the walk.
  ArchiveWalk(std::unique_ptr<Archive> archive, const Input& input, const Selection& selection);

  // Opens the next selected member in `loader`. Returns nothing at the end.
  std::optional<Step> next(Loader& loader);

  // Each returns what has accumulated since it was last called.
  u64 take_excluded() { return std::exchange(excluded_, 0); }
  std::vector<Message> take_warnings() { return std::exchange(warnings_, {}); }

 private:
  struct Level {
    std::unique_ptr<Archive> archive;
    bool has_members = false;
    bool has_taken = false;  // some file was taken from it, at any depth
  };

  std::optional<Step> enter(const Archive::Member& member, Loader& loader);
  std::optional<Step> leave();
  bool is_in_wanted_root();
  [[nodiscard]] std::string name() const;
  void warn(const Message& warning);

  const Input* input_;
  const Selection* selection_;
  std::vector<Level> levels_;
  std::vector<std::string> path_;  // each level's name within the one above
  u64 excluded_ = 0;
  bool has_roots_folder_ = false;
  std::vector<Message> warnings_;
};

}  // namespace profuse
