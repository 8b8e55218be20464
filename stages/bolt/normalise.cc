#include "stages/bolt/normalise.h"

#include <algorithm>
#include <tuple>

#include "formats/common/counts.h"
#include "formats/common/grouping.h"

namespace profuse::bolt {
namespace {

void combine_edges(Block& block) {
  sort_and_combine(
      block.calls, [](const Call& call) { return std::tuple(call.offset, call.callee, call.entry_point); },
      [](Call& sum, const Call& call) {
        add_to(sum.count, call.count);
        add_to(sum.mispredicted, call.mispredicted);
        std::tie(sum.probe, sum.probe_node, sum.is_indirect) =
            std::max(std::tuple(sum.probe, sum.probe_node, sum.is_indirect),
                     std::tuple(call.probe, call.probe_node, call.is_indirect));
      });
  sort_and_combine(
      block.successors, [](const Successor& successor) { return successor.block; },
      [](Successor& sum, const Successor& successor) {
        add_to(sum.count, successor.count);
        add_to(sum.mispredicted, successor.mispredicted);
      });
}

}  // namespace

void combine_blocks(std::vector<Block>& blocks) {
  sort_and_combine(
      blocks, [](const Block& block) { return std::tuple(block.id, block.instructions, block.hash); },
      [](Block& sum, const Block& block) {
        add_to(sum.executions, block.executions);
        add_to(sum.events, block.events);
        sum.calls.insert(sum.calls.end(), block.calls.begin(), block.calls.end());
        sum.successors.insert(sum.successors.end(), block.successors.begin(), block.successors.end());
        if (block.probes > sum.probes) sum.probes = block.probes;
        sum.origin = std::min(sum.origin, block.origin);
      });
  for (Block& block : blocks) combine_edges(block);
}

void normalise(Function& function, const ProbeTable& table) {
  if (table.guids.empty()) function.inline_tree.clear();
  resolve_inline_tree(function, table);
  combine_blocks(function.blocks);
}

}  // namespace profuse::bolt
