// Balanced partitioning: orders the nodes of a graph so that those which share a utility are near each other.
//
// It splits the nodes in halves, swaps nodes between the halves while that gathers utilities on one side, and
// then splits each half in turn. The method is that of Hoag, Lee, Mestre and Pupyrev, "Optimizing Function
// Layout for Mobile Applications" (2023). Every choice is made as llvm-profdata makes it, down to the
// rounding of single-precision sums, so that both give one order.
#pragma once

#include <span>
#include <vector>

#include "formats/common/integers.h"

namespace profuse::instr {

struct UtilityGraph {
  [[nodiscard]] size_t size() const { return nodes.size(); }
  [[nodiscard]] std::span<const u32> utilities_of(size_t i) const {
    return {utilities.data() + starts[i], utilities.data() + starts[i + 1]};
  }
  // Adds a node, which has the utilities that were appended since the last one.
  void close(u32 node) {
    nodes.push_back(node);
    starts.push_back(utilities.size());
  }

  u32 utility_count = 0;
  std::vector<u32> nodes{};  // in the order to start from
  std::vector<size_t> starts = {0};
  std::vector<u32> utilities{};
};

// No utility may have just one node, or all of them. The result does not depend on the number of threads.
std::vector<u32> partition(UtilityGraph graph);

}  // namespace profuse::instr
