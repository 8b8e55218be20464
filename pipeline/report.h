// The outcome of a job, failed or not.
#pragma once

#include <string>
#include <vector>

#include "pipeline/tally.h"
#include "stages/emit/emitted.h"
#include "stages/read/inputs.h"

namespace profuse {

struct Report {
  bool succeeded = false;
  std::vector<Input> inputs;  // directories expanded; findings refer to them by index
  std::vector<FindingGroup> findings;
  Tally tally;
  Emitted output;  // without its bytes
  u64 output_bytes = 0;
  unsigned threads = 0;
  std::string_view kernel;
  Clock::duration elapsed{};
  u64 peak_memory = 0;
};

}  // namespace profuse
