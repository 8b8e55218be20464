// The spool that collect makes for a command. It lies in the store, where the next run finds it after a
// crash:
//
//   .profuse-run-DAY-NUMBER[-id]/   locked while its collector lives
//       spool/
//       staged/                     with --id: a store that gathers the command's profiles, so that they
//                                   reach the real one together or not at all
//       id                          with --id: written once the command has run to its end
//
// The folder's name tells that there is an id, because a process that outlives the command makes the folder
// again with nothing else in it.
#pragma once

#include "pipeline/store/collector.h"

namespace profuse::collect {

class PrivateSpool {
 public:
  static PrivateSpool make(const Collector& owner);

  // Collects and closes the spools whose collectors have died.
  static void recover(const Store& store, const Collector& owner);

  [[nodiscard]] Spool spool() const { return {.directory = folder_ / "spool", .is_private = true}; }
  // Collects into the store or, with an id, into the staged one.
  [[nodiscard]] Collector& collector() { return collector_; }
  // Records that the command was not interrupted, so that its profiles may take this id, if there is one.
  void seal(const std::string& id);
  // Commits what is staged or sets it aside, and removes the folder unless a file in it is still being
  // written.
  void close(const Store& store);

 private:
  PrivateSpool(Collector owner, const Store& store, Path folder, Descriptor lock);
  void set_aside(const Path& staged, const Message& reason);

  Path folder_;
  Descriptor lock_;
  Day day_{};
  u64 number_ = 0;
  Collector collector_;
};

}  // namespace profuse::collect
