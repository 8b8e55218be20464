#include "stages/instr/order/partition.h"

#include <numeric>

#include "tests/support/check.h"
#include "tests/support/random.h"

namespace profuse::testing {
namespace {

// Node i has only the utility groups[i].
instr::UtilityGraph graph_of_groups(const std::vector<u32>& groups) {
  instr::UtilityGraph graph{.utility_count = std::ranges::max(groups) + 1};
  for (u32 node = 0; node < groups.size(); ++node) {
    graph.utilities.push_back(groups[node]);
    graph.close(node);
  }
  return graph;
}

TEST_CASE("nodes that share a utility come closer together, and none is lost") {
  Random random(1);
  std::vector<u32> groups(512);
  for (u32 node = 0; node < groups.size(); ++node) groups[node] = node < 16 ? node / 2 : random() % 8;
  std::vector<u32> order = instr::partition(graph_of_groups(groups));
  size_t changes = 0;
  for (size_t i = 1; i < order.size(); ++i) changes += groups[order[i]] != groups[order[i - 1]] ? 1 : 0;
  CHECK(changes < 50);

  std::vector<u32> all(groups.size());
  std::iota(all.begin(), all.end(), 0);
  std::ranges::sort(order);
  CHECK(order == all);
}

TEST_CASE("nodes with no utility keep their order") {
  instr::UtilityGraph graph;
  for (const u32 node : {4U, 9U, 2U}) graph.close(node);
  CHECK(instr::partition(graph) == std::vector<u32>{4, 9, 2});
  CHECK(instr::partition({}).empty());
}

}  // namespace
}  // namespace profuse::testing
