#include "stages/instr/merge/trace_sampler.h"

#include "tests/support/check.h"
#include "tests/support/random.h"

namespace profuse::testing {
namespace {

TEST_CASE("traces that are drawn as they come give the sample of all of them, and the losers are not kept") {
  Random random(1);
  const instr::TraceLimits limits{.traces = 10, .length = 3};
  instr::TraceSampler as_they_come(limits);
  instr::TraceSums all;
  for (int run = 0; run < 500; ++run) {
    instr::Trace trace{1 + random() % 2};
    for (u64 length = random() % 6; length > 0; --length) trace.functions.push_back(random() % 4);
    instr::TraceSums one{.stream_size = 1};
    one.copies[{trace, random() % 2 == 0}] = 1 + random() % 3;
    as_they_come.add(one);
    all.add(one);
  }
  const instr::TraceSums remainder = as_they_come.remainder();
  CHECK(remainder.copies.size() <= 2 * limits.traces);

  instr::TraceSampler from_all(limits);
  instr::TraceSampler from_remainder(limits);
  from_all.add(all);
  from_remainder.add(remainder);
  CHECK(from_all.sample().size() == limits.traces);
  const bool is_same = from_all.sample() == from_remainder.sample();
  CHECK(is_same);
  CHECK(from_all.totals().shortened == from_remainder.totals().shortened);
  CHECK(from_all.totals().passed_over == from_remainder.totals().passed_over);
  CHECK(from_remainder.totals().stream_size == 500);
}

}  // namespace
}  // namespace profuse::testing
