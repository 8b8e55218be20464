#include "stages/memprof/tally.h"

namespace profuse::memprof {
namespace {

// A stack may come in pieces, so its key grows frame by frame.
struct StackKey {
  void add(const Stack& frames, const Tally& tally) {
    for (const Frame& frame : frames) {
      key = absl::HashOf(key, frame);
      is_wanted |= tally.wants(frame.function);
    }
  }

  u64 key = 0;
  bool is_wanted = false;
};

}  // namespace

void tally(std::span<const ResolvedContext> contexts, const StackCache& stacks, Tally& tally) {
  for (const auto [stack, dump, context] : contexts) {
    StackKey sum;
    for (const InlineStack* address : stacks[stack]) {
      sum.add(address->frames, tally);
      for (const std::string_view name : address->names) sum.is_wanted |= tally.wants(name);
    }
    tally.add(sum.key, narrow(dump->block_of(*context).values[field::count]), sum.is_wanted);
  }
}

void tally(std::span<const std::pair<Stack, Sites>> stacks, Tally& tally) {
  for (const auto& [stack, sites] : stacks) {
    if (sites.allocations.empty()) continue;
    StackKey sum;
    sum.add(stack, tally);
    tally.add(sum.key, narrow(sites.allocations.begin()->second.values[field::count]), sum.is_wanted);
  }
}

}  // namespace profuse::memprof
