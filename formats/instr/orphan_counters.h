// Counters that belong to no function record, and so cannot be merged.
//
// Linkers leave some behind, as for the losing copy of a weak function, but those are never reached. Counts
// in them mean that some records are missing: only part of the program was built for correlation, or with
// debug info.
#pragma once

#include <optional>

#include "formats/instr/raw_records.h"

namespace profuse::instr {

// The same for every run of one binary.
class OrphanCounters {
 public:
  OrphanCounters() = default;
  OrphanCounters(const RawImage& image, const RawRecords& records);

  // A warning, if this run reached any.
  [[nodiscard]] std::optional<Message> check(const RawImage& image) const;

 private:
  struct Gap {
    u64 start = 0;  // in bytes from the start of the counters
    u64 end = 0;
  };
  std::vector<Gap> gaps_;
};

}  // namespace profuse::instr
