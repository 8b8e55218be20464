// How two profiles differ.
#pragma once

#include "stages/inspect/inspection.h"

namespace profuse {

// A function's total count in each profile, and the change in its share (from 0 to 1) of all counts.
struct Change {
  std::string_view name;
  u64 old_count = 0;
  u64 new_count = 0;
  double share_change = 0;
};

struct Comparison {
  Part part;
  double overlap = 0;  // the sum over all counters of the smaller of their two shares
  u64 old_total = 0;
  u64 new_total = 0;
  // Each list has the largest change of share first. A function with no counts is taken to be absent.
  std::vector<Change> gained;
  std::vector<Change> lost;
  std::vector<Change> appeared;
  std::vector<Change> vanished;
  // The functions that have another hash or shape now. Each is in one of the lists above too, if its share
  // changed.
  std::vector<Change> changed;
  double stale = 0;  // the share of the old total that is in their old versions
};

// Both inspections must have been through rank_functions, and must outlive the result.
Comparison compare(const Inspection& before, const Inspection& after);

// Returns a comparison for each part in the `others` of either profile.
std::vector<Comparison> compare_other_parts(const Inspection& before, const Inspection& after);

u64 total_of(const Inspection& inspection);

}  // namespace profuse
