#include "stages/instr/emit/traces.h"

#include "formats/common/text.h"

namespace profuse::diag {
constexpr Diagnostic traces_cut{"traces-cut", "", Topic::loss};
constexpr Diagnostic traces_sampled{"traces-sampled", "", Topic::loss};
}  // namespace profuse::diag

namespace profuse::instr {

Traces sample_traces(const TraceSums& sums, const TraceLimits& limits, Diagnostics& diagnostics) {
  TraceSampler sampler(limits);
  sampler.add(sums);
  const u64 shortened = sampler.totals().shortened;
  const u64 available = sampler.totals().passed_over;
  Traces traces{available == 0 ? 0 : sums.stream_size, sampler.sample()};
  if (shortened > 0) {
    diagnostics.detail(Message(diag::traces_cut, "cut {} to {} functions",
                               plural(shortened, "temporal trace"), limits.length));
  }
  if (available > traces.sample.size()) {
    diagnostics.detail(Message(diag::traces_sampled, "kept a sample of {} of the {} temporal traces",
                               traces.sample.size(), available));
  }
  return traces;
}

}  // namespace profuse::instr
