// What can be asked of a listing in llvm-profdata's layouts.
#pragma once

#include <vector>

#include "stages/common/thresholds.h"

namespace profuse::cli {

struct ListingOptions {
  // Whether the listing is printed instead of profuse's own text. Otherwise counters get both, and samples
  // only profuse's.
  bool is_alone_for_counters = false;
  bool is_alone_for_samples = false;
  bool detailed_summary = false;
  bool hot_functions = false;

  // For counters.
  bool counts = false;
  bool call_targets = false;
  bool memory_sizes = false;
  bool vtables = false;
  bool binary_ids = false;
  bool traces = false;
  bool covered = false;
  bool as_text_profile = false;
  bool version = false;
  u64 value_cutoff = 0;
  bool lists_below_cutoff = false;
  std::vector<u32> summary_cutoffs{};  // in rising order; none for the usual ones
  Thresholds thresholds{};

  // For samples.
  bool symbol_list = false;
  bool sections_only = false;
  bool as_json = false;

  bool heap_summary = false;
};

}  // namespace profuse::cli
