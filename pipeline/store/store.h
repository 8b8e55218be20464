// A store: a directory with one partial merge for each day. docs/store.md describes the format.
#pragma once

#include <functional>

#include "pipeline/store/disk.h"
#include "stages/write/partial.h"

namespace profuse::collect {

// The days that have a file in this directory, oldest first.
std::vector<Day> days_in(const Path& directory);

// Reads the index of a day's file, and none of its counts.
partial::Index read_day_index(const Path& file);

// A store that is open for writing. Only one process at a time has it so.
class Store {
 public:
  // Makes the store if need be, and waits for its lock.
  explicit Store(Path directory);

  [[nodiscard]] const Path& directory() const { return directory_; }
  [[nodiscard]] u64 id() const { return id_; }
  [[nodiscard]] Path file_of(Day day) const;
  // Returns an empty index for a day that has no file.
  [[nodiscard]] partial::Index index_of(Day day) const;
  [[nodiscard]] std::optional<partial::Ledger::Receipt> find_receipt(const std::string& id) const;

  // Replaces the day's file in one step.
  void commit(Day day, partial::Ledger ledger, std::vector<SavedSection> sections) const;
  // Notes that these batch folders are gone for good, so that the next commit can leave them out of its
  // ledger.
  void forget_folders(const std::set<u64>& folders) const;
  // Removes these days and what was set aside on them. Returns the days that had a file.
  std::vector<Day> remove_days(const std::function<bool(Day)>& is_removed) const;

 private:
  void check_is_unused() const;

  Path directory_;
  Descriptor lock_;
  u64 id_ = 0;
};

}  // namespace profuse::collect
