// The counts of one file, in the form in which `blame` compares files of any family.
#pragma once

#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "formats/common/counts.h"

namespace profuse {

// Each thread has its own, and reuses it from file to file.
class Tally {
 public:
  // `function` is the name that --function gave, or is empty.
  explicit Tally(std::string function = {});

  // Whether that option names this function: as profiles spell it, without its file or suffix, or as it is in
  // the source, with or without its parameters.
  bool wants(std::string_view name) { return !function_.empty() && matches(name); }
  // The same for a function that is known only by the MD5 of its name.
  [[nodiscard]] bool wants(u64 name_hash) const { return !function_.empty() && name_hash == function_hash_; }

  [[nodiscard]] bool wants_a_function() const { return !function_.empty(); }

  // `key` is a hash of what was counted, which is the same in every file. It may come more than once.
  void add(u64 key, u64 count, bool is_wanted) {
    if (count == 0) return;
    counts.emplace_back(key, count);
    if (is_wanted) add_to(wanted, count);
  }
  void clear() {
    counts.clear();
    wanted = 0;
    root.clear();
  }

  std::vector<std::pair<u64, u64>> counts;
  u64 wanted = 0;    // the sum of the counts in the wanted function
  std::string root;  // if the file is only a part of a profile, the name of the whole

 private:
  bool matches(std::string_view name);

  std::string function_;
  u64 function_hash_;
  absl::flat_hash_map<u64, bool> matches_;  // by the name's hash, since demangling is slow
};

}  // namespace profuse
