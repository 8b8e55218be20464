#include "stages/instr/emit/traces.h"

#include <algorithm>
#include <span>

#include "formats/common/text.h"
#include "formats/common/writer.h"

namespace profuse::diag {
constexpr Diagnostic traces_cut{"traces-cut", "", Topic::loss};
constexpr Diagnostic traces_sampled{"traces-sampled", "", Topic::loss};
}  // namespace profuse::diag

namespace profuse::instr {
namespace {

u64 hash_of(u64 seed, std::span<const u64> words) {
  Writer out;
  out.write<u64>(seed);
  for (const u64 word : words) out.write<u64>(word);
  return md5_hash(out.take());
}

}  // namespace

Traces sample_traces(const TraceSums& sums, const TraceLimits& limits, Diagnostics& diagnostics) {
  std::map<Trace, u64> copies;
  u64 shortened = 0;
  u64 available = 0;
  for (const auto& [key, count] : sums.copies) {
    Trace trace = key.trace;
    if (trace.functions.size() > limits.length) {
      trace.functions.resize(limits.length);
      add_to(shortened, count);
    }
    if (trace.functions.empty()) continue;
    add_to(copies[std::move(trace)], count);
    add_to(available, count);
  }

  // Each copy of a trace gets a hash as its ticket, and the lowest tickets are kept.
  constexpr u64 max_tickets = 1'000'000;  // for one trace
  std::vector<std::pair<u64, const Trace*>> tickets;
  for (const auto& [trace, count] : copies) {
    const u64 content = hash_of(trace.weight, trace.functions);
    for (u64 copy = 0; copy < std::min(count, max_tickets); ++copy)
      tickets.emplace_back(hash_of(copy, {&content, 1}), &trace);
  }
  std::ranges::sort(tickets, {}, [](const auto& ticket) { return ticket.first; });
  tickets.resize(std::min<u64>(tickets.size(), limits.traces));

  Traces traces{copies.empty() ? 0 : sums.stream_size};
  for (const auto& [ticket, trace] : tickets) traces.sample.push_back(*trace);
  std::ranges::sort(traces.sample);
  if (shortened > 0) {
    diagnostics.detail(Message(diag::traces_cut, "cut {} to {} functions",
                               plural(shortened, "temporal trace"), limits.length));
  }
  if (available > tickets.size()) {
    diagnostics.detail(Message(diag::traces_sampled, "kept a sample of {} of the {} temporal traces",
                               tickets.size(), available));
  }
  return traces;
}

}  // namespace profuse::instr
