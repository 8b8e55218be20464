// The figures by which LLVM judges how hot a sample profile's functions are.
#pragma once

#include "formats/sample/symbol_table.h"

namespace profuse::sample {

// With `folds_contexts`, the contexts of one function are first added up, as if the profile had none.
Summary summary_of(const Profile& profile, bool folds_contexts = true);

// Estimates how often a body was entered: the samples at its first location, and at least 1 if the body has
// any samples. Its lists must be in the order of their locations.
u64 estimate_entries(const Body& body);
// The same, but a context's head count is taken as it is.
u64 estimate_entries(const Function& function, u32 traits);

// The sum and the largest of a body's positions, at every depth.
struct PositionStats {
  u64 sum = 0;
  u64 largest = 0;
};
PositionStats stats_of(const Body& root);

}  // namespace profuse::sample
