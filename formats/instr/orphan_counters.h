// Counters that belong to no function record, and so cannot be merged.
//
// Linkers leave some behind, for example for the discarded copy of a weak function, but no code increments
// those. So a count in an orphan counter means that records are missing: only part of the program was built
// for correlation, or with debug info.
#pragma once

#include <optional>

#include "formats/instr/raw_records.h"

namespace profuse::instr {

// The positions of the orphan counters, which are the same in every run of one binary.
class OrphanCounters {
 public:
  OrphanCounters() = default;
  OrphanCounters(const RawImage& image, const RawRecords& records);

  // Returns a warning if this run counted anything in an orphan counter.
  [[nodiscard]] std::optional<Message> check(const RawImage& image) const;

 private:
  struct Gap {
    u64 start = 0;  // in bytes from the start of the counters
    u64 end = 0;
  };
  std::vector<Gap> gaps_;
};

}  // namespace profuse::instr
