// What --current needs: the functions of today's build, and the days on which each of them existed.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "formats/common/scale.h"
#include "stages/common/file_facts.h"

namespace profuse {

// What a profile that lacks a function says about it.
enum class Absence : u8 {
  not_built,  // profiles list every function of their binary, so that build did not have it
  not_seen,   // profiles list only the functions that ran
  unusable,   // the same, but old counts are of no use unless the current profile has their function
};

// Identifies a function among the profiles of several builds. The hashes hold only within one process.
struct FunctionId {
  u64 name = 0;     // a hash
  u64 version = 0;  // a hash of its checksum and shape, or 0 if it has none
  Absence absence = Absence::not_seen;
  u8 part = 0;                 // functions are judged only if the current build has some of their part
  u32 number = 0;              // in a format whose functions refer to one another by number
  bool is_subtracted = false;  // its readers take some of its counts from others, and do not stop at zero
};

// For counts that belong to no function.
inline constexpr FunctionId no_function{.part = 0xff};

class CurrentBuild {
 public:
  void add(const FunctionId& function);

  [[nodiscard]] bool judges(const FunctionId& function) const { return parts_.contains(function.part); }
  [[nodiscard]] bool may_have(const FunctionId& function) const;
  // Returns the number of the function whose name has this hash, or 0 if there is none.
  [[nodiscard]] u32 number_of(u64 name) const;

  BinaryIds binary_ids;

 private:
  struct Known {
    bool has_version = false;
    u32 number = 0;
  };

  absl::flat_hash_set<u8> parts_;
  absl::flat_hash_map<u64, Known> names_;
  absl::flat_hash_set<std::pair<u64, u64>> versions_;
};

// The days on which each function existed. Give it the days from the oldest to the newest, the builds of
// each day, and the functions of each build.
class FunctionHistory {
 public:
  void add_current(const FunctionId& function) { build_current_.insert(key_of(function)); }
  void add_stale(const FunctionId& function) { build_stale_.insert(function.name); }
  void end_build(u64 files);
  // A function that was edited during the day existed for its share of that day's files.
  void end_day(u64 weight);

  // Returns the weight of all days over the weight of those on which the function existed.
  [[nodiscard]] Scale scale_of(const FunctionId& function) const;

 private:
  using Key = std::pair<u64, u64>;  // a name and a version

  // Sums of the weights of days.
  struct Presence {
    u64 before_first = 0;
    u64 when_listed = 0;
  };

  static Key key_of(const FunctionId& function);

  absl::flat_hash_set<Key> build_current_;
  absl::flat_hash_set<u64> build_stale_;
  absl::flat_hash_map<Key, u64> files_with_current_;  // on the day that has not ended
  absl::flat_hash_map<u64, u64> files_with_stale_;
  u64 all_days_ = 0;
  absl::flat_hash_map<Key, Presence> functions_;
  absl::flat_hash_set<u64> edited_;
};

// What was left after the stale records were dropped, and what went with them.
struct Pruning {
  void add(const Pruning& other);

  u64 kept_records = 0;
  u64 kept_counts = 0;
  u64 stale_records = 0;
  u64 stale_counts = 0;
};

}  // namespace profuse
