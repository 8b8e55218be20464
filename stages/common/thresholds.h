// The counts from which code is hot, and up to which it is cold, as LLVM takes them from a summary.
#pragma once

#include <optional>

#include "formats/common/summary.h"
#include "stages/common/option_table.h"

namespace profuse {

struct Thresholds {
  [[nodiscard]] u64 hot(std::span<const Cutoff> summary) const;
  [[nodiscard]] u64 cold(std::span<const Cutoff> summary) const;

  // In millionths of the total. Each is rounded up to a share that the summary has.
  u32 hot_cutoff = 990'000;
  u32 cold_cutoff = 999'999;
  // These override the summary.
  std::optional<u64> hot_count{};
  std::optional<u64> cold_count{};
};

void declare_hot_threshold(OptionGroup& group, Thresholds& thresholds);
void declare_cold_threshold(OptionGroup& group, Thresholds& thresholds);

}  // namespace profuse
