// The percentile summary from which LLVM and GCC take their thresholds for hot and cold code.
#pragma once

#include <array>

#include <absl/container/flat_hash_map.h>

#include "formats/common/integers.h"

namespace profuse {

// The `counts` largest counts, none below `least`, make up `per_million` millionths of the total.
struct Cutoff {
  u32 per_million = 0;
  u64 least = 0;
  u64 counts = 0;

  friend bool operator==(const Cutoff&, const Cutoff&) = default;
};

using Cutoffs = std::array<Cutoff, 16>;

// How often each count occurs in a profile.
class CountHistogram {
 public:
  void add(u64 count) { ++occurrences_[count]; }
  void add(const CountHistogram& other);

  [[nodiscard]] u64 size() const;
  [[nodiscard]] u64 largest() const;
  [[nodiscard]] u128 total() const;
  [[nodiscard]] Cutoffs cutoffs() const;

 private:
  absl::flat_hash_map<u64, u64> occurrences_;
};

}  // namespace profuse
