// How alike two sample profiles are. Only positions count, and not totals, heads or targets.
//
// The profiles are split into units, each with a count on both sides. In functions that both have, each
// position is a unit, and so on in the inlined calls that both have. A function or an inlined call that only
// one has is a single unit.
#pragma once

#include "stages/common/thresholds.h"
#include "stages/sample/inspect.h"

namespace profuse::sample {

// How many of some things each profile has, and how many of those both have.
struct Venn {
  void add(bool is_in_base, bool is_in_test, u64 weight = 1) {
    base += is_in_base ? weight : 0;
    test += is_in_test ? weight : 0;
    both += is_in_base && is_in_test ? weight : 0;
  }

  u64 base = 0;
  u64 test = 0;
  u64 both = 0;
};

struct UnitSums {
  Venn samples;  // `both` is the sum of each unit's smaller count
  // The samples of the units that the other profile lacks.
  u64 only_in_base = 0;
  u64 only_in_test = 0;
  Venn hot_blocks;
};

struct FunctionOverlap {
  std::string name;
  UnitSums units{};
  double similarity = 0;  // 0 unless both have the function
};

struct Overlap {
  UnitSums units;
  double similarity = 0;  // of the functions, weighted by their shares
  Venn functions;
  Venn hot_functions;
  std::vector<FunctionOverlap> reported;  // the largest in the base first
};

struct OverlapOptions {
  Thresholds thresholds{};
  // A function of the test profile is reported if it has so large a position. One that both have is also
  // reported if its name contains `function`, or if it is less similar than `similarity_cutoff`.
  std::optional<u64> least_count{};
  std::string function{};
  double similarity_cutoff = 0;
};

// Throws an Error if the two count different things.
Overlap overlap(const Description& base, const Description& test, const OverlapOptions& options);

}  // namespace profuse::sample
