#include "stages/instr/order/partition.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <random>

#include "stages/common/parallel.h"

namespace profuse::instr {
namespace {

constexpr u32 max_depth = 18;
constexpr int max_rounds = 40;
// Moves are sometimes skipped, to get out of a local optimum.
constexpr float skip_chance = 0.1F;

enum Half : u8 { left = 0, right = 1 };

struct Mover {
  float gain = 0;
  u32 place = 0;  // in the list of its half, for ties
  u32 node = 0;
};

// Splits one bucket's nodes in two.
class Bisection {
 public:
  // benefits[n] is n log2(n + 1): how good it is to have n members of a utility on one side.
  Bisection(const UtilityGraph& graph, u32 bucket, std::span<const float> benefits)
      : graph_(&graph),
        bucket_(bucket),
        benefits_(benefits),
        halves_(graph.size(), right),
        members_(graph.utility_count),
        gains_(graph.size()) {
    std::fill_n(halves_.begin(), (graph.size() + 1) / 2, left);
    for (size_t i = 0; i < graph.size(); ++i) {
      for (const u32 utility : graph.utilities_of(i)) ++members_[utility][halves_[i]];
    }
    for (std::vector<float>& gains : utility_gains_) gains.resize(graph.utility_count);
  }

  void improve() {
    for (int round = 0; round < max_rounds; ++round) {
      find_gains();
      if (!swap_nodes()) break;
    }
  }

  // Leaves out the utilities that one node or all nodes of that half have, since no move changes them.
  [[nodiscard]] UtilityGraph graph_of(Half half) const {
    const auto size = static_cast<u32>(std::ranges::count(halves_, half));
    constexpr u32 dropped = ~u32{0};
    UtilityGraph part;
    std::vector<u32> numbers(members_.size(), dropped);
    size_t edges = 0;
    for (size_t utility = 0; utility < members_.size(); ++utility) {
      const u32 members = members_[utility][half];
      if (members <= 1 || members == size) continue;
      numbers[utility] = part.utility_count++;
      edges += members;
    }
    part.utilities.reserve(edges);
    for (size_t i = 0; i < halves_.size(); ++i) {
      if (halves_[i] != half) continue;
      for (const u32 utility : graph_->utilities_of(i)) {
        if (numbers[utility] != dropped) part.utilities.push_back(numbers[utility]);
      }
      part.close(graph_->nodes[i]);
    }
    return part;
  }

 private:
  [[nodiscard]] float cost(u32 on_left, u32 on_right) const {
    return -(benefits_[on_left] + benefits_[on_right]);
  }

  // A node's gain is how much the cost would fall if it alone crossed.
  void find_gains() {
    for (size_t utility = 0; utility < members_.size(); ++utility) {
      const auto [on_left, on_right] = members_[utility];
      const float now = cost(on_left, on_right);
      utility_gains_[left][utility] = on_left > 0 ? now - cost(on_left - 1, on_right + 1) : 0;
      utility_gains_[right][utility] = on_right > 0 ? now - cost(on_left + 1, on_right - 1) : 0;
    }
    for (size_t i = 0; i < gains_.size(); ++i) {
      const float* of_utility = utility_gains_[halves_[i]].data();
      float gain = 0;
      for (const u32 utility : graph_->utilities_of(i)) gain += of_utility[utility];
      gains_[i] = gain;
    }
  }

  // Lists each half as std::partition of libstdc++ leaves it, which decides between equal gains: the first
  // right-hand node changes places with the last left-hand one, and so on inwards.
  void list_movers() {
    arranged_.resize(halves_.size());
    std::iota(arranged_.begin(), arranged_.end(), 0);
    for (size_t first = 0, last = halves_.size();; ++first, --last) {
      while (first < last && halves_[first] == left) ++first;
      while (first < last && halves_[last - 1] == right) --last;
      if (first == last) break;
      std::swap(arranged_[first], arranged_[last - 1]);
    }
    constexpr float none = -std::numeric_limits<float>::infinity();
    std::array best = {none, none};
    for (size_t i = 0; i < halves_.size(); ++i) best[halves_[i]] = std::max(best[halves_[i]], gains_[i]);
    for (std::vector<Mover>& list : movers_) list.clear();
    for (u32 place = 0; place < arranged_.size(); ++place) {
      const u32 node = arranged_[place];
      const Half half = halves_[node];
      if (gains_[node] + best[half == left ? right : left] > 0)
        movers_[half].push_back({gains_[node], place, node});
    }
    for (std::vector<Mover>& list : movers_)
      std::ranges::sort(list, {}, [](const Mover& each) { return std::pair(-each.gain, each.place); });
  }

  // Returns whether any node moved.
  bool swap_nodes() {
    list_movers();
    bool has_moved = false;
    for (size_t i = 0; i < std::min(movers_[left].size(), movers_[right].size()); ++i) {
      if (movers_[left][i].gain + movers_[right][i].gain <= 0) break;
      has_moved |= try_moving(movers_[left][i].node, left, right);
      has_moved |= try_moving(movers_[right][i].node, right, left);
    }
    return has_moved;
  }

  bool try_moving(u32 node, Half from, Half to) {
    if (!random_) random_.emplace(bucket_);
    if (static_cast<float>((*random_)()) * 0x1p-32F <= skip_chance) return false;
    halves_[node] = to;
    for (const u32 utility : graph_->utilities_of(node)) {
      --members_[utility][from];
      ++members_[utility][to];
    }
    return true;
  }

  const UtilityGraph* graph_;
  u32 bucket_;
  std::span<const float> benefits_;
  std::optional<std::mt19937> random_;  // seeding is slow, and many small buckets never draw
  std::vector<Half> halves_;
  std::vector<std::array<u32, 2>> members_;          // of each utility, in each half
  std::array<std::vector<float>, 2> utility_gains_;  // for a member in that half
  std::vector<float> gains_;
  std::vector<u32> arranged_;
  std::array<std::vector<Mover>, 2> movers_;
};

// The root is bucket 1, and the halves of bucket n are 2n and 2n + 1.
void order_bucket(UtilityGraph graph, u32 bucket, std::span<const float> benefits, std::span<u32> order) {
  if (graph.utilities.empty() || bucket >> max_depth != 0) {
    std::ranges::copy(graph.nodes, order.begin());
    return;
  }
  std::array<UtilityGraph, 2> parts;
  {
    Bisection bisection(graph, bucket, benefits);
    bisection.improve();
    parts = {bisection.graph_of(left), bisection.graph_of(right)};
  }
  graph = {};
  const std::array places = {order.first(parts[left].size()), order.last(parts[right].size())};
  constexpr size_t too_few_to_share = 64;
  (order.size() > too_few_to_share ? parallel_for : serial_for)(2, [&](size_t half) {
    order_bucket(std::move(parts[half]), 2 * bucket + static_cast<u32>(half), benefits, places[half]);
  });
}

}  // namespace

std::vector<u32> partition(UtilityGraph graph) {
  std::vector<float> benefits(graph.size() + 1);
  for (size_t n = 0; n < benefits.size(); ++n)
    benefits[n] = static_cast<float>(n) * static_cast<float>(std::log2(static_cast<double>(n + 1)));
  std::vector<u32> order(graph.size());
  order_bucket(std::move(graph), 1, benefits, order);
  return order;
}

}  // namespace profuse::instr
