// The passes over merged sums that ageing and fractional weights need, written once for every family.
#pragma once

#include "stages/family.h"

namespace profuse {

// Multiplies every count by `factor`. With a history, each function is also scaled as if it had existed on
// all of its days, and the factor's numerator must be 1.
struct Rescaling {
  Scale factor{};
  const FunctionHistory* history = nullptr;
  bool is_last = false;  // the results are whole counts, and no longer fixed-point numbers
};

template <MergeStages S>
void list_functions(typename S::Merged& merged, CurrentBuild& build) {
  S::revise(merged, [&](const FunctionId& function, const auto& /*for_each_count*/) {
    build.add(function);
    return true;
  });
}

// Drops the records that the current build no longer has. Records what it sees in `history`, unless that is
// null.
template <MergeStages S>
Pruning prune(typename S::Merged& merged, const CurrentBuild& build, FunctionHistory* history) {
  if constexpr (requires { S::renumber(merged, build); }) S::renumber(merged, build);
  Pruning pruning;
  S::revise(merged, [&](const FunctionId& function, const auto& for_each_count) {
    if (function.part == no_function.part) return true;
    const bool is_kept = !build.judges(function) || build.may_have(function);
    ++(is_kept ? pruning.kept_records : pruning.stale_records);
    for_each_count([&](u64& count) { add_to(is_kept ? pruning.kept_counts : pruning.stale_counts, count); });
    if (history == nullptr || !build.judges(function)) return is_kept;
    is_kept ? history->add_current(function) : history->add_stale(function);
    return is_kept;
  });
  return pruning;
}

// Saturated counts are left out, since no scaling changes them.
template <MergeStages S>
u64 largest_count_in(typename S::Merged& merged) {
  u64 largest = 0;
  S::revise(merged, [&](const FunctionId& /*function*/, const auto& for_each_count) {
    for_each_count([&](u64& count) { largest = std::max(largest, count == saturated ? 0 : count); });
    return true;
  });
  return largest;
}

template <MergeStages S>
void rescale(typename S::Merged& merged, const Rescaling& rescaling) {
  constexpr bool minds_rounding = requires { S::note_rounding(merged); };
  bool has_rounded = false;
  S::revise(merged, [&](const FunctionId& function, const auto& for_each_count) {
    const Scale own = rescaling.history != nullptr ? rescaling.history->scale_of(function) : Scale();
    const Scale scale{rescaling.factor.numerator * own.numerator,
                      rescaling.factor.denominator * own.denominator};
    const bool rounds_down = rescaling.is_last && function.is_subtracted;
    for_each_count([&](u64& count) {
      if (minds_rounding && rescaling.is_last) has_rounded |= scale.makes_fraction_of(count);
      count = rounds_down ? scale.rounded_down(count) : scale(count);
    });
    return true;
  });
  if constexpr (minds_rounding) {
    if (has_rounded) S::note_rounding(merged);
  }
}

}  // namespace profuse
