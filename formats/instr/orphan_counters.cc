#include "formats/instr/orphan_counters.h"

#include <algorithm>

#include "formats/common/text.h"

namespace profuse::diag {
constexpr Diagnostic counters_without_records{"counters-without-records",
                                              "build every object with the same `-profile-correlate`, or "
                                              "none; its kind `debug-info` also needs `-g` for each",
                                              Topic::loss};
}  // namespace profuse::diag

namespace profuse::instr {

OrphanCounters::OrphanCounters(const RawImage& image, const RawRecords& records) {
  const u64 width = image.format.counter_size();
  const u64 timestamp_size = (image.format.flags & flag::temporal) != 0 ? sizeof(u64) : 0;
  std::vector<Gap> claimed;
  for (const RawFunction& function : records.functions) {
    const Gap next{function.counter_offset - timestamp_size,
                   function.counter_offset + function.counters * width};
    if (claimed.empty() || claimed.back().end != next.start) claimed.push_back(next);
    claimed.back().end = next.end;
  }
  std::ranges::sort(claimed, {}, &Gap::start);
  claimed.push_back({image.counters.size(), image.counters.size()});

  // Coverage bytes are padded with zeros up to the next timestamp, and a zero reads as reached.
  for (u64 end = 0; const Gap& next : claimed) {
    if (timestamp_size != 0) end += padding_to_8(end);
    if (end < next.start) gaps_.push_back({end, next.start});
    end = std::max(end, next.end);
  }
}

std::optional<Message> OrphanCounters::check(const RawImage& image) const {
  const u64 width = image.format.counter_size();
  const bool has_timestamps = (image.format.flags & flag::temporal) != 0;
  u64 reached = 0;
  for (const Gap& gap : gaps_) {
    if (width == 1 && !has_timestamps) {
      reached += std::ranges::count(image.counters.substr(gap.start, gap.end - gap.start), '\0');
      continue;
    }
    for (u64 i = gap.start; i + sizeof(u64) <= gap.end; i += sizeof(u64)) {
      const std::string_view word = image.counters.substr(i, sizeof(u64));
      // Among coverage bytes, a function that never ran has bytes of 0xff and then its padding.
      const size_t unreached = width == 1 ? word.find_first_not_of('\xff') : 0;
      reached += word.find_first_not_of('\0', unreached) != std::string_view::npos ? 1 : 0;
    }
  }
  if (reached == 0) return std::nullopt;
  return Message(diag::counters_without_records, "dropped the counts in {} that no function record covers{}",
                 plural(reached, "counter"),
                 image.format.is_correlated ? ": the binary's correlation data lacks some functions"
                                            : ": part of the program was probably built for correlation");
}

}  // namespace profuse::instr
