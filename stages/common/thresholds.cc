#include "stages/common/thresholds.h"

#include <algorithm>

#include "formats/common/counts.h"

namespace profuse {
namespace {

u64 threshold_at(std::span<const Cutoff> summary, u32 share) {
  const auto found =
      std::ranges::find_if(summary, [&](const Cutoff& each) { return each.per_million >= share; });
  return found != summary.end() ? found->least : 0;
}

u32 parse_cutoff(Text text) { return static_cast<u32>(parse_in_range(text, 0, million - 1)); }

}  // namespace

u64 Thresholds::hot(std::span<const Cutoff> summary) const {
  return hot_count.value_or(threshold_at(summary, hot_cutoff));
}

u64 Thresholds::cold(std::span<const Cutoff> summary) const {
  return cold_count.value_or(threshold_at(summary, cold_cutoff));
}

void declare_hot_threshold(OptionGroup& group, Thresholds& thresholds) {
  group.value(
      "profile-summary-cutoff-hot", "N", [&](Text text) { thresholds.hot_cutoff = parse_cutoff(text); },
      "the largest counts that make up N millionths of the total are hot (default: 990000)");
  group.value(
      "profile-summary-hot-count", "N",
      [&](Text text) { thresholds.hot_count = parse_in_range(text, 0, saturated); },
      "take N as the hot threshold, whatever the cutoff");
}

void declare_cold_threshold(OptionGroup& group, Thresholds& thresholds) {
  group.value(
      "profile-summary-cutoff-cold", "N", [&](Text text) { thresholds.cold_cutoff = parse_cutoff(text); },
      "the counts beyond N millionths of the total are cold (default: 999999)");
  group.value(
      "profile-summary-cold-count", "N",
      [&](Text text) { thresholds.cold_count = parse_in_range(text, 0, saturated); },
      "take N as the cold threshold, whatever the cutoff");
}

}  // namespace profuse
