// The figures by which an instrumentation profile is summarised.
#pragma once

#include <algorithm>
#include <span>

#include "formats/common/summary.h"
#include "formats/instr/profile.h"

namespace profuse::instr {

struct Summary {
  void add(const Record& record) {
    if (!record.is_pseudo) add_function(record.counts);
  }

  void add_idle_function(u64 counters) {
    ++functions;
    counts.add_zeros(counters);
  }

  void add_function(std::span<const u64> counters) {
    ++functions;
    largest_first = std::max(largest_first, counters.front());
    for (const u64 count : counters.subspan(1)) largest_other = std::max(largest_other, count);
    for (const u64 count : counters) counts.add(count);
  }

  void add(const Summary& other) {
    functions += other.functions;
    largest_first = std::max(largest_first, other.largest_first);
    largest_other = std::max(largest_other, other.largest_other);
    counts.add(other.counts);
  }

  u64 functions = 0;
  u64 largest_first = 0;
  u64 largest_other = 0;
  CountList counts;
};

}  // namespace profuse::instr
