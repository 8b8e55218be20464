#include "pipeline/blame.h"

#include <cmath>

#include "formats/common/grouping.h"
#include "pipeline/graph.h"
#include "pipeline/memory.h"

namespace profuse {
namespace {

// Sums are 128 bits wide, since a poisoned input may have counts near 2^64.
using CountSums = absl::flat_hash_map<u64, u128>;

// Calls visit(key, count) for each count of the tally, with `table` prefetched for the keys that come next.
void for_each_tallied(const Tally& tally, const auto& table, const auto& visit) {
  constexpr size_t distance = 8;
  for (size_t i = 0; i < tally.counts.size(); ++i) {
    if (i + distance < tally.counts.size()) table.prefetch(tally.counts[i + distance].first);
    visit(tally.counts[i].first, tally.counts[i].second);
  }
}

// The total of each root, by its name.
using RootTotals = absl::flat_hash_map<std::string, u128>;

u128 total_of(const Tally& tally) {
  u128 total = 0;
  for (const auto& [key, count] : tally.counts) total += count;
  return total;
}

// The first pass.
class Summing {
 public:
  Summing(size_t lanes, u64 budget) : lanes_(lanes), budget_(budget) {}

  void add(size_t lane, const Tally& tally) {
    CountSums& sums = lanes_[lane];
    for_each_tallied(tally, sums, [&](u64 key, u64 count) { sums[key] += count; });
    if (sums.capacity() * sizeof(CountSums::value_type) > budget_) flush(sums);
    if (tally.root.empty()) return;
    const u128 total = total_of(tally);
    const std::scoped_lock lock(mutex_);
    root_totals[tally.root] += total;
  }

  CountSums take() {
    for (CountSums& sums : lanes_) flush(sums);
    return std::exchange(all_, {});
  }

  RootTotals root_totals;

 private:
  void flush(CountSums& sums) {
    const std::scoped_lock lock(mutex_);
    if (sums.size() > all_.size()) sums.swap(all_);
    for (const auto& [key, sum] : std::exchange(sums, {})) all_[key] += sum;
  }

  std::vector<CountSums> lanes_;
  u64 budget_;
  std::mutex mutex_;
  CountSums all_;
};

// The second pass.
class Comparing {
 public:
  struct Row {
    InputIndex input = no_input;  // of a root, the first
    std::string root{};
    u128 total = 0;
    u64 wanted = 0;
    // The counts of which the input has the smaller share, and those of the rest where it has not. They are
    // summed as integers, so that their order does not matter.
    u128 own_smaller = 0;
    u128 rest_smaller = 0;
  };

  Comparing(size_t lanes, const CountSums& sums, RootTotals root_totals)
      : lanes_(lanes), root_totals_(std::move(root_totals)) {
    places_.reserve(sums.size());
    for (const auto& [key, sum] : sums) {
      places_.emplace(key, static_cast<u32>(sums_.size()));
      sums_.push_back(sum);
      total_ += sum;
    }
  }

  void add(size_t lane_index, InputIndex input, const Tally& tally) {
    Lane& lane = lanes_[lane_index];
    lane.own.resize(sums_.size());
    u128 total = 0;
    for_each_tallied(tally, places_, [&](u64 key, u64 count) {
      total += count;
      const auto place = places_.find(key);
      if (place == places_.end()) return;  // the file has changed since the first pass
      if (lane.own[place->second] == 0) lane.touched.push_back(place->second);
      add_to(lane.own[place->second], count);
    });
    const auto root = root_totals_.find(tally.root);
    compare(lane, root != root_totals_.end() ? root->second : total,
            lane.rows.emplace_back(Row{input, tally.root, total, tally.wanted}));
  }

  [[nodiscard]] std::vector<Row> rows() const {
    std::vector<Row> all;
    for (const Lane& lane : lanes_) all.insert(all.end(), lane.rows.begin(), lane.rows.end());
    std::ranges::sort(all, {}, [](const Row& row) { return std::tie(row.root, row.input); });
    combine_sorted(
        all,
        [](const Row& row) {
          return std::pair(std::string_view(row.root), row.root.empty() ? row.input : 0);
        },
        [](Row& sum, const Row& row) {
          sum.total += row.total;
          add_to(sum.wanted, row.wanted);
          sum.own_smaller += row.own_smaller;
          sum.rest_smaller += row.rest_smaller;
        });
    return all;
  }

  [[nodiscard]] double overlap_of(const Row& row) const {
    const auto [own_total, rest_total] = totals_for(row.total);
    return std::min(as_double(row.own_smaller) / own_total + as_double(row.rest_smaller) / rest_total, 1.0);
  }

 private:
  struct Lane {
    std::vector<u64> own;  // the file's count in each place, since a key may come twice
    std::vector<u32> touched;
    std::vector<Row> rows;
  };

  // Converting 128 bits is a slow call, and few numbers need it.
  static double as_double(u128 number) {
    return number >> 63U == 0 ? static_cast<double>(static_cast<i64>(number)) : static_cast<double>(number);
  }

  // Returns an input's total and that of the rest, as divisors.
  [[nodiscard]] std::pair<double, double> totals_for(u128 total) const {
    return {std::max(as_double(total), 1.0), std::max(as_double(total_ - std::min(total, total_)), 1.0)};
  }

  // `total` is that of the whole input, of which the lane may have only one file.
  void compare(Lane& lane, u128 total, Row& row) const {
    const auto [own_total, rest_total] = totals_for(total);
    u128 own_smaller = 0;
    u128 rest_smaller = 0;
    for (const u32 place : lane.touched) {
      const u64 own = std::exchange(lane.own[place], 0);
      const u128 rest = sums_[place] - std::min<u128>(own, sums_[place]);
      const bool is_own_smaller = as_double(own) * rest_total <= as_double(rest) * own_total;
      own_smaller += is_own_smaller ? own : 0;
      rest_smaller += is_own_smaller ? 0 : rest;
    }
    lane.touched.clear();
    row.own_smaller = own_smaller;
    row.rest_smaller = rest_smaller;
  }

  std::vector<Lane> lanes_;
  RootTotals root_totals_;
  absl::flat_hash_map<u64, u32> places_;
  std::vector<u128> sums_;
  u128 total_ = 0;
};

// Leaves out what parts a root from the paths in it.
std::string name_of_root(std::string root) {
  if (root.ends_with("/./")) root.resize(root.size() - 2);
  if (root.size() > 1) root.pop_back();
  return root;
}

// The lower of the two middle values, so that an outlier among two inputs is not its own median.
double median_of(std::vector<double> values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>((values.size() - 1) / 2);
  std::ranges::nth_element(values, middle);
  return *middle;
}

// Returns the median, and five times the median distance from it.
std::pair<double, double> usual_range(std::vector<double> values) {
  const double median = median_of(values);
  for (double& value : values) value = std::abs(value - median);
  return {median, 5 * median_of(std::move(values))};
}

}  // namespace

void mark_outliers(std::span<BlamedInput> inputs) {
  std::vector<double> magnitudes;
  std::vector<double> overlaps;
  for (const BlamedInput& input : inputs) {
    if (input.total == 0) continue;
    magnitudes.push_back(std::log10(input.share));
    overlaps.push_back(input.overlap);
  }
  if (magnitudes.size() < 3) return;
  const auto [magnitude, magnitude_spread] = usual_range(std::move(magnitudes));
  const auto [overlap, overlap_spread] = usual_range(std::move(overlaps));
  for (BlamedInput& input : inputs) {
    if (input.total == 0) continue;
    input.is_heavy = std::log10(input.share) > magnitude + std::max(magnitude_spread, 1.0);
    input.is_unusual = input.overlap < overlap - std::max(overlap_spread, overlap / 2);
  }
}

Blame blame(MergeOptions options, const std::string& function) {
  options.product = Product::verdict;
  options.writes_output = false;
  const MemoryPlan plan(options);
  options.threads = plan.threads;
  Summing summing(lane_count(options), plan.budgets.small_cache());
  options.tallies.take = [&](size_t lane, InputIndex /*input*/, const Tally& tally) {
    summing.add(lane, tally);
  };
  Report first = run_merge(options);
  if (first.succeeded && first.has_discarded_sums) {
    summing.take();
    summing.root_totals.clear();
    options.only_family = first.family;
    first = run_merge(options);
  }
  if (!first.succeeded) return {std::move(first)};

  Comparing comparing(lane_count(options), summing.take(), std::move(summing.root_totals));
  options.lists_merged_files = true;
  options.tallies = {function, [&](size_t lane, InputIndex input, const Tally& tally) {
                       comparing.add(lane, input, tally);
                     }};
  Blame result{run_merge(options)};
  std::vector<Comparing::Row> rows = comparing.rows();
  const auto blamed_in = [&](const Comparing::Row& row) {
    return function.empty() ? row.total : u128{row.wanted};
  };
  u128 all = 0;
  for (const Comparing::Row& row : rows) all += blamed_in(row);
  std::ranges::sort(rows, {},
                    [&](const Comparing::Row& row) { return std::pair(~blamed_in(row), row.input); });
  for (const Comparing::Row& row : rows) {
    const u128 total = blamed_in(row);
    if (total == 0 && !function.empty()) break;
    result.inputs.push_back(
        {row.root.empty() ? result.report.inputs[row.input] : name_of_root(row.root), narrow(total),
         static_cast<double>(total) / static_cast<double>(std::max<u128>(all, 1)), comparing.overlap_of(row),
         std::move(result.report.statistics.merged[row.input].binary_ids)});
  }
  result.total = narrow(all);
  mark_outliers(result.inputs);
  return result;
}

}  // namespace profuse
