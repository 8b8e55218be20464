// The spool that collect makes for a command. It lies in the store, where the next run finds it after a
// crash:
//
//   .profuse-run-DAY-NUMBER/       locked while its collector lives
//       spool/
//       id, staged/                with --id: the id, and a store that gathers the command's profiles,
//                                  so that they reach the real one together or not at all
#pragma once

#include "pipeline/store/collector.h"

namespace profuse::collect {

class PrivateSpool {
 public:
  // An earlier attempt with the same id that was interrupted is discarded, since this one repeats it.
  static PrivateSpool make(const Collector& owner);

  // Finishes the spools whose collectors have died.
  static void recover(const Store& store, const Collector& owner);

  [[nodiscard]] Spool spool() const { return {.directory = folder_ / "spool", .is_private = true}; }
  // Collects into the store or, with an id, into the staged one.
  [[nodiscard]] Collector& collector() { return collector_; }
  // Commits what is staged, and removes the folder unless a file in it is still being written.
  void close(const Store& store);

 private:
  PrivateSpool(Collector owner, const Store& store, Path folder, Descriptor lock);
  static std::vector<PrivateSpool> find_abandoned(const Store& store, const Collector& owner);
  void discard() const;

  Path folder_;
  Descriptor lock_;
  Day day_{};
  u64 number_ = 0;
  std::string id_;
  Collector collector_;
};

}  // namespace profuse::collect
