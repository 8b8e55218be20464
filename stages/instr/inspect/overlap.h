// How much of one instrumentation profile another has too.
#pragma once

#include <optional>

#include "stages/instr/inspect/description.h"

namespace profuse::instr {

// The edge counters, and then each kind of value, are compared apart.
inline constexpr size_t count_kinds = 1 + value_kinds;

struct KindOverlap {
  u64 base_sum = 0;
  u64 test_sum = 0;
  double shared = 0;  // the sum over all counts of the smaller of their two shares
  // Shares of the test profile's sum.
  double mismatched = 0;
  double only_in_test = 0;
};
using KindOverlaps = std::array<KindOverlap, count_kinds>;

struct FunctionOverlap {
  size_t record = 0;  // in the test profile
  KindOverlaps kinds;
};

// Each record of the test profile counts once. Functions that only the base has are not reported.
struct Overlap {
  u64 overlapping = 0;
  u64 mismatched = 0;  // the base has the name, but not this hash or shape
  u64 only_in_test = 0;
  KindOverlaps kinds;
  std::vector<FunctionOverlap> functions;  // in the test profile's order
};

struct OverlapOptions {
  bool of_context_sensitive = false;
  // A function is reported by itself if its name contains this, or it has so large a counter.
  std::string function{};
  std::optional<u64> least_count{};
};

Overlap overlap(const Description& base, const Description& test, const OverlapOptions& options);

}  // namespace profuse::instr
