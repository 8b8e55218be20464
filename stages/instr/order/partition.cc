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

constexpr size_t lanes = 4;

enum Half : u8 { left = 0, right = 1 };

using Members = std::array<u32, 2>;  // of a utility, in each half
using Gains = std::array<float, 2>;  // for one of them that leaves that half

// How much a utility's cost falls if one of its members crosses.
class GainTable {
 public:
  explicit GainTable(size_t nodes) : benefits_(std::max<size_t>(nodes, 2 * few) + 1) {
    for (size_t n = 0; n < benefits_.size(); ++n)
      benefits_[n] = static_cast<float>(n) * static_cast<float>(std::log2(static_cast<double>(n + 1)));
    for (u32 i = 0; i < few * few; ++i) of_few_.push_back(compute(i / few, i % few));
  }

  Gains operator[](Members members) const {
    const auto [on_left, on_right] = members;
    return (on_left | on_right) < few ? of_few_[on_left * few + on_right] : compute(on_left, on_right);
  }

 private:
  static constexpr u32 few = 64;  // most buckets are this small

  [[nodiscard]] float cost(u32 on_left, u32 on_right) const {
    return -(benefits_[on_left] + benefits_[on_right]);
  }
  [[nodiscard]] Gains compute(u32 on_left, u32 on_right) const {
    const float now = cost(on_left, on_right);
    return {on_left > 0 ? now - cost(on_left - 1, on_right + 1) : 0,
            on_right > 0 ? now - cost(on_left + 1, on_right - 1) : 0};
  }

  std::vector<float> benefits_;  // n log2(n + 1): how good it is to have n members on one side
  std::vector<Gains> of_few_;
};

struct Mover {
  float gain = 0;
  u32 place = 0;  // in the list of its half, for ties
  u32 node = 0;
};

// Splits one bucket's nodes in two.
class Bisection {
 public:
  Bisection(const UtilityGraph& graph, u32 bucket, const GainTable& table)
      : graph_(&graph),
        bucket_(bucket),
        table_(&table),
        halves_(graph.size(), right),
        members_(graph.utility_count),
        gains_(graph.size()),
        by_length_(graph.size()) {
    std::fill_n(halves_.begin(), (graph.size() + 1) / 2, left);
    for (size_t i = 0; i < graph.size(); ++i) {
      for (const u32 utility : graph.utilities_of(i)) ++members_[utility][halves_[i]];
    }
    for (std::vector<float>& gains : utility_gains_) gains.resize(graph.utility_count);
    std::iota(by_length_.begin(), by_length_.end(), 0);
    std::ranges::sort(by_length_, {}, [&](u32 node) { return graph.utilities_of(node).size(); });
    while (by_length_.size() % lanes != 0) by_length_.push_back(by_length_.back());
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
  // A node's gain is how much the cost would fall if it alone crossed.
  void find_gains() {
    for (size_t utility = 0; utility < members_.size(); ++utility) {
      const Gains gains = (*table_)[members_[utility]];
      utility_gains_[left][utility] = gains[left];
      utility_gains_[right][utility] = gains[right];
    }
    const auto add_up = [&](size_t first, size_t last) {
      for (; first < last; first += lanes) add_up_gains(std::span(by_length_).subspan(first).first<lanes>());
    };
    constexpr size_t too_few_edges_to_share = 200'000;
    if (graph_->utilities.size() > too_few_edges_to_share) {
      parallel_for_batches(by_length_.size(), 64 * lanes, add_up);
    } else {
      add_up(0, by_length_.size());
    }
  }

  // Each node's sum must be taken in order, and each addition waits for the last. So several nodes go side by
  // side, as far as the first and shortest list goes.
  void add_up_gains(std::span<const u32, lanes> nodes) {
    std::array<std::span<const u32>, lanes> utilities;
    std::array<const float*, lanes> of_utility{};
    std::array<float, lanes> sums{};
    for (size_t lane = 0; lane < lanes; ++lane) {
      utilities[lane] = graph_->utilities_of(nodes[lane]);
      of_utility[lane] = utility_gains_[halves_[nodes[lane]]].data();
    }
    const size_t shortest = utilities[0].size();
    for (size_t i = 0; i < shortest; ++i) {
#pragma GCC unroll 4
      for (size_t lane = 0; lane < lanes; ++lane) sums[lane] += of_utility[lane][utilities[lane][i]];
    }
#pragma GCC unroll 4
    for (size_t lane = 0; lane < lanes; ++lane) {
      for (const u32 utility : utilities[lane].subspan(shortest)) sums[lane] += of_utility[lane][utility];
      gains_[nodes[lane]] = sums[lane];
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
  const GainTable* table_;
  std::optional<std::mt19937> random_;  // seeding is slow, and many small buckets never draw
  std::vector<Half> halves_;
  std::vector<Members> members_;
  std::array<std::vector<float>, 2> utility_gains_;  // for a member in that half
  std::vector<float> gains_;
  std::vector<u32> by_length_;  // the nodes, with the last repeated to fill the lanes
  std::vector<u32> arranged_;
  std::array<std::vector<Mover>, 2> movers_;
};

// The root is bucket 1, and the halves of bucket n are 2n and 2n + 1.
void order_bucket(UtilityGraph graph, u32 bucket, const GainTable& table, std::span<u32> order) {
  if (graph.utilities.empty() || bucket >> max_depth != 0) {
    std::ranges::copy(graph.nodes, order.begin());
    return;
  }
  std::array<UtilityGraph, 2> parts;
  {
    Bisection bisection(graph, bucket, table);
    bisection.improve();
    parts = {bisection.graph_of(left), bisection.graph_of(right)};
  }
  graph = {};
  const std::array places = {order.first(parts[left].size()), order.last(parts[right].size())};
  constexpr size_t too_few_to_share = 64;
  (order.size() > too_few_to_share ? parallel_for : serial_for)(2, [&](size_t half) {
    order_bucket(std::move(parts[half]), 2 * bucket + static_cast<u32>(half), table, places[half]);
  });
}

}  // namespace

std::vector<u32> partition(UtilityGraph graph) {
  const GainTable table(graph.size());
  std::vector<u32> order(graph.size());
  order_bucket(std::move(graph), 1, table, order);
  return order;
}

}  // namespace profuse::instr
