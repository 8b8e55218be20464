// Compares each input with all the others. The inputs are read twice, once to sum them and once to compare
// each with the sum, so no input's counts are kept.
#pragma once

#include "pipeline/options.h"
#include "pipeline/report.h"

namespace profuse {

struct BlamedInput {
  std::string path;
  u64 total = 0;       // of all its counts, or of those in the function that was asked for
  double share = 0;    // of that total over all inputs, from 0 to 1
  double overlap = 0;  // with the sum of the other inputs, from 0 to 1
  BinaryIds binary_ids{};
  bool is_heavy = false;    // its total is far above the usual
  bool is_unusual = false;  // its overlap is far below the usual
};

struct Blame {
  Report report;
  std::vector<BlamedInput>
      inputs{};  // largest share first; only those that ran the function, if one was asked for
  u64 total = 0;
};

// `function` is as in Tally. Every failure is in the report.
Blame blame(MergeOptions options, const std::string& function);

// Marks the inputs that lie far from the median.
void mark_outliers(std::span<BlamedInput> inputs);

}  // namespace profuse
