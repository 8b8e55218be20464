#include "stages/sample/overlap.h"

#include <cmath>

#include "formats/sample/text.h"
#include "stages/common/file_facts.h"
#include "stages/common/parallel.h"
#include "stages/inspect/shares.h"
#include "stages/sample/summary.h"

namespace profuse::sample {
namespace {

// Similarities this near to 0 or 1 are taken as exact.
constexpr double tolerance = 0.000005;

struct HotCounts {
  u64 base = 0;
  u64 test = 0;
};

// Calls visit(base item, test item) for each key of two sorted lists, with null for the list that lacks it.
template <class Item, class Key, class Visit>
void for_each_pair(const std::vector<Item>& base, const std::vector<Item>& test, const Key& key,
                   const Visit& visit) {
  for (auto a = base.begin(), b = test.begin(); a != base.end() || b != test.end();) {
    const bool has_base = b == test.end() || (a != base.end() && key(*a) <= key(*b));
    const bool has_test = a == base.end() || (b != test.end() && key(*b) <= key(*a));
    visit(has_base ? &*a++ : nullptr, has_test ? &*b++ : nullptr);
  }
}

u64 count_hot_positions(const Body& root, u64 threshold) {
  u64 found = 0;
  for_each_body(root, [&](const Body& body) {
    found += std::ranges::count_if(body.counts, [&](const Count& count) {
      return count.kind == Kind::position && count.sum.value >= threshold;
    });
  });
  return found;
}

// Adds up the units of one function.
struct UnitAdder {
  void add_unit(std::optional<u64> base, std::optional<u64> test, u64 weight) {
    const u64 old_count = base.value_or(0);
    const u64 new_count = test.value_or(0);
    add_to(sums.samples.base, old_count);
    add_to(sums.samples.test, new_count);
    add_to(sums.samples.both, std::min(old_count, new_count));
    if (!test) add_to(sums.only_in_base, old_count);
    if (!base) add_to(sums.only_in_test, new_count);
    sums.hot_blocks.add(old_count >= hot.base, new_count >= hot.test, weight);
    add_share(common, shares.in_common(old_count, new_count));
  }

  void add_bodies(const Body* base, const Body* test) {
    if (test == nullptr) {
      add_unit(stats_of(*base).sum, std::nullopt, count_hot_positions(*base, hot.base));
      return;
    }
    if (base == nullptr) {
      add_unit(std::nullopt, stats_of(*test).sum, count_hot_positions(*test, hot.test));
      return;
    }
    const auto samples = [](const Count* count) {
      return count != nullptr ? std::optional(count->sum.value) : std::nullopt;
    };
    for_each_pair(
        base->counts, test->counts, [](const Count& count) { return std::pair(count.location, count.kind); },
        [&](const Count* a, const Count* b) {
          if ((a != nullptr ? a : b)->kind == Kind::position) add_unit(samples(a), samples(b), 1);
        });
    for_each_pair(
        base->callees, test->callees,
        [](const Body& callee) { return std::tie(callee.call_site, *callee.symbol); },
        [&](const Body* a, const Body* b) { add_bodies(a, b); });
  }

  Shares shares;  // of the function's own sums
  HotCounts hot;
  UnitSums sums{};
  u128 common = 0;
};

struct Pair {
  const Function* base = nullptr;
  const Function* test = nullptr;
  PositionStats base_stats{};
  PositionStats test_stats{};
  FunctionOverlap overlap{};
};

std::vector<Pair> pair_functions(const Profile& base, const Profile& test) {
  std::vector<Pair> pairs;
  pairs.reserve(base.functions.size() + test.functions.size());
  absl::flat_hash_map<std::string_view, size_t, TextHash> by_name(base.functions.size());
  for (const Function& function : base.functions) {
    pairs.push_back({.base = &function, .overlap = {text::spell_context(function)}});
    by_name.emplace(pairs.back().overlap.name, pairs.size() - 1);
  }
  for (const Function& function : test.functions) {
    std::string name = text::spell_context(function);
    if (const auto found = by_name.find(name);
        found != by_name.end() && pairs[found->second].test == nullptr) {
      pairs[found->second].test = &function;
    } else {
      pairs.push_back({.test = &function, .overlap = {std::move(name)}});
    }
  }
  return pairs;
}

// Leaves in the similarity how alike the samples are spread within the function.
void measure(Pair& pair, HotCounts hot) {
  if (pair.base != nullptr) pair.base_stats = stats_of(*pair.base);
  if (pair.test != nullptr) pair.test_stats = stats_of(*pair.test);
  UnitAdder adder{Shares(pair.base_stats.sum, pair.test_stats.sum), hot};
  adder.add_bodies(pair.base, pair.test);
  pair.overlap.units = adder.sums;
  if (pair.base == nullptr || pair.test == nullptr) return;
  // This is 1 less half the distance between the two spreads. A function with no samples has a spread of
  // zeros.
  const double empty_sides = (pair.base_stats.sum == 0 ? 1 : 0) + (pair.test_stats.sum == 0 ? 1 : 0);
  const double similarity = adder.shares.as_fraction(adder.common) + empty_sides / 2;
  pair.overlap.similarity = similarity < tolerance ? 0 : similarity;
}

void add_units(UnitSums& sums, const UnitSums& more) {
  for (const auto venn : {&UnitSums::samples, &UnitSums::hot_blocks}) {
    for (const auto part : {&Venn::base, &Venn::test, &Venn::both})
      add_to(sums.*venn.*part, more.*venn.*part);
  }
  add_to(sums.only_in_base, more.only_in_base);
  add_to(sums.only_in_test, more.only_in_test);
}

bool is_reported(const Pair& pair, const OverlapOptions& options) {
  if (pair.test == nullptr) return false;
  if (options.least_count && pair.test_stats.largest >= *options.least_count) return true;
  return pair.base != nullptr &&
         (pair.overlap.similarity < options.similarity_cutoff ||
          (!options.function.empty() && pair.overlap.name.find(options.function) != std::string::npos));
}

// The wording is llvm-profdata's, because scripts look for it.
void check_comparable(const Profile& base, const Profile& test) {
  const u32 unlike = base.traits ^ test.traits;
  if ((unlike & trait::probes) != 0)
    throw Error(diag::incompatible_profiles,
                "cannot compare probe-based profile with non-probe-based profile");
  if ((unlike & trait::contexts) != 0)
    throw Error(diag::incompatible_profiles, "cannot compare CS profile with non-CS profile");
}

}  // namespace

Overlap overlap(const Description& base, const Description& test, const OverlapOptions& options) {
  check_comparable(base.profile, test.profile);
  const HotCounts hot{options.thresholds.hot(base.summary().cutoffs),
                      options.thresholds.hot(test.summary().cutoffs)};
  std::vector<Pair> pairs = pair_functions(base.profile, test.profile);
  constexpr size_t pairs_in_a_batch = 128;
  parallel_for_batches(pairs.size(), pairs_in_a_batch, [&](size_t first, size_t last) {
    for (Pair& pair : std::span(pairs).subspan(first, last - first)) measure(pair, hot);
  });

  Overlap result;
  for (const Pair& pair : pairs) add_units(result.units, pair.overlap.units);
  const Shares shares(result.units.samples.base, result.units.samples.test);
  for (Pair& pair : pairs) {
    const u64 old_sum = pair.base_stats.sum;
    const u64 new_sum = pair.test_stats.sum;
    pair.overlap.similarity *= 1 - std::abs(shares.change(old_sum, new_sum));
    result.similarity +=
        pair.overlap.similarity *
        (shares.as_fraction(shares.of_old(old_sum)) + shares.as_fraction(shares.of_new(new_sum))) / 2;
    result.functions.add(pair.base != nullptr, pair.test != nullptr);
    result.hot_functions.add(pair.base != nullptr && pair.base_stats.largest >= hot.base,
                             pair.test != nullptr && pair.test_stats.largest >= hot.test);
    if (is_reported(pair, options)) result.reported.push_back(std::move(pair.overlap));
  }
  if (result.similarity > 1 - tolerance) result.similarity = 1;
  std::ranges::sort(result.reported, [](const FunctionOverlap& a, const FunctionOverlap& b) {
    return std::tie(b.units.samples.base, b.units.samples.test, a.name) <
           std::tie(a.units.samples.base, a.units.samples.test, b.name);
  });
  return result;
}

}  // namespace profuse::sample
