#include "stages/instr/order.h"

#include <bit>
#include <numeric>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "formats/common/grouping.h"
#include "stages/instr/order/partition.h"

namespace profuse::instr {
namespace {

// Functions that run early in one trace should be near each other. So a trace has a utility for its first
// function, for its first two, its first four and so on, and a function has each that includes it.
u32 level_of(size_t position) { return static_cast<u32>(std::bit_width(position)); }

// A function's first call in one trace.
struct Call {
  u32 function = 0;
  u32 first_utility = 0;
  u32 end_utility = 0;
};

struct TracedFunction {
  size_t earliest = 0;  // its lowest position in any trace
  u64 name_hash = 0;
  const Trace* last_trace = nullptr;
};

}  // namespace

std::vector<u64> order_functions(std::span<const Trace> traces) {
  absl::flat_hash_map<u64, u32> numbers;
  std::vector<TracedFunction> functions;
  std::vector<Call> calls;
  std::vector<u32> members;  // of each utility
  for (const Trace& trace : traces) {
    if (trace.functions.empty()) continue;
    const auto first = static_cast<u32>(members.size());
    const u32 end = first + level_of(trace.functions.size() - 1) + 1;
    members.resize(end);
    for (size_t position = 0; position < trace.functions.size(); ++position) {
      const auto [known, is_new] = numbers.try_emplace(trace.functions[position], functions.size());
      if (is_new) functions.push_back({position, known->first});
      TracedFunction& function = functions[known->second];
      function.earliest = std::min(function.earliest, position);
      if (std::exchange(function.last_trace, &trace) == &trace) continue;
      calls.push_back({known->second, first + level_of(position), end});
      ++members[calls.back().first_utility];
    }
    std::partial_sum(members.begin() + first, members.end(), members.begin() + first);
  }

  std::vector<u32> initial(functions.size());
  std::iota(initial.begin(), initial.end(), 0);
  std::ranges::sort(initial, {},
                    [&](u32 i) { return std::pair(functions[i].earliest, functions[i].name_hash); });
  const Grouping calls_of(calls.size(), functions.size(), [&](size_t i) { return calls[i].function; });
  UtilityGraph graph{.utility_count = static_cast<u32>(members.size())};
  for (const u32 function : initial) {
    for (const u32 call : calls_of[function]) {
      for (u32 utility = calls[call].first_utility; utility < calls[call].end_utility; ++utility) {
        if (members[utility] > 1 && members[utility] <= functions.size() / 2)
          graph.utilities.push_back(utility);
      }
    }
    graph.close(function);
  }
  std::vector<u64> order;
  order.reserve(functions.size());
  for (const u32 function : partition(std::move(graph))) order.push_back(functions[function].name_hash);
  return order;
}

u64 page_fault_area(std::span<const u64> order, std::span<const Trace> traces) {
  constexpr size_t functions_on_a_page = 32;
  absl::flat_hash_map<u64, size_t> pages(order.size());
  for (size_t i = 0; i < order.size(); ++i) pages.emplace(order[i], i / functions_on_a_page);
  u64 area = 0;
  for (const Trace& trace : traces) {
    absl::flat_hash_set<size_t> touched;
    for (const u64 function : trace.functions) {
      const auto page = pages.find(function);
      if (page == pages.end()) continue;
      touched.insert(page->second);
      area += touched.size();
    }
  }
  return area;
}

}  // namespace profuse::instr
