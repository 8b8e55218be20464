#include "stages/instr/inspect/overlap.h"

#include <deque>

#include <absl/container/flat_hash_set.h>

#include "formats/common/grouping.h"
#include "stages/common/parallel.h"
#include "stages/inspect/shares.h"

namespace profuse::instr {
namespace {

using KindSums = std::array<u64, count_kinds>;
using CommonShares = std::array<u128, count_kinds>;

KindSums sums_of(const StoredRecord& record) {
  KindSums sums{};
  for (const u64 count : record.counts) add_to(sums[0], count);
  for (const SiteValue& value : record.values) add_to(sums[1 + value.site.kind], value.count);
  return sums;
}

void add(KindSums& sums, const KindSums& more) {
  for (size_t kind = 0; kind < count_kinds; ++kind) add_to(sums[kind], more[kind]);
}

// Records are paired in groups of names, each on one thread and with a table that fits the cache. An indexed
// file is sorted by the low bits of the hash, so the bits above the lowest keep its neighbours together.
constexpr size_t groups = 256;
size_t group_of(u64 name_hash) { return (name_hash >> 10U) % groups; }

struct Side {
  void prepare(bool of_context_sensitive) {
    const StoredRecords& records = profile->records;
    std::vector<u16> keys(records.size());
    for (size_t i = 0; i < records.size(); ++i) {
      const PackedRecord record = records[i];
      const bool counts = profile->is_in_part(record, of_context_sensitive);
      keys[i] = static_cast<u16>(counts ? group_of(record.name_hash) : groups);
      if (counts && (record.has_run || !record.values.empty())) add(sums, sums_of(record));
    }
    by_group = Grouping(records.size(), groups + 1, [&](size_t i) { return keys[i]; });
  }

  const Description* profile;
  KindSums sums{};
  Grouping by_group{};
};

// One group of the base's records. Those with one name, hash and shape are added up.
class BaseRecords {
 public:
  BaseRecords(const StoredRecords& records, std::span<const u32> members) {
    by_hash_.reserve(members.size());
    for (const u32 i : members) {
      const PackedRecord record = records[i];
      const auto [known, is_new] = by_hash_.try_emplace({record.name_hash, record.hash}, Entry{i});
      if (!is_new) add_repeat(records[known->second.first], record, known->second.sum);
    }
    for (Record& sum : repeated_) combine(sum.values);
  }

  [[nodiscard]] std::optional<PackedRecord> find(const StoredRecords& records,
                                                 const StoredRecord& wanted) const {
    const auto found = by_hash_.find({wanted.name_hash, wanted.hash});
    if (found == by_hash_.end()) return std::nullopt;
    PackedRecord record = records[found->second.first];
    if (const Record* sum = found->second.sum) {
      record.counts = sum->counts;
      record.values = sum->values;
    }
    return record;
  }

  bool has_name(u64 name_hash) {
    if (names_.empty()) {
      for (const auto& [key, entry] : by_hash_) names_.insert(key.first);
    }
    return names_.contains(name_hash);
  }

  // Sorts the values, and adds up those that are equal.
  static void combine(std::vector<SiteValue>& values) {
    sort_and_combine(
        values, [](const SiteValue& value) { return std::pair(value.site, value.value); },
        [](SiteValue& sum, const SiteValue& other) { add_to(sum.count, other.count); });
  }

 private:
  struct Entry {
    u32 first = 0;
    Record* sum = nullptr;  // if there is more than one
  };

  void add_repeat(const StoredRecord& first, const StoredRecord& repeat, Record*& sum) {
    if (first.counts.size() != repeat.counts.size() || first.sites != repeat.sites) return;
    if (sum == nullptr) {
      sum = &repeated_.emplace_back(Record{.counts = {first.counts.begin(), first.counts.end()},
                                           .values = {first.values.begin(), first.values.end()}});
    }
    for (size_t i = 0; i < repeat.counts.size(); ++i) add_to(sum->counts[i], repeat.counts[i]);
    sum->values.insert(sum->values.end(), repeat.values.begin(), repeat.values.end());
  }

  absl::flat_hash_map<std::pair<u64, u64>, Entry> by_hash_;
  absl::flat_hash_set<u64> names_;  // made when it is first needed
  std::deque<Record> repeated_;
};

// The two records must have one shape.
void add_shared(const StoredRecord& base, const StoredRecord& test, const KindSums& base_sums,
                const KindSums& test_sums, CommonShares& shared) {
  const Shares edges(base_sums[0], test_sums[0]);
  for (size_t i = 0; i < test.counts.size(); ++i)
    add_share(shared[0], edges.in_common(base.counts[i], test.counts[i]));
  if (base.values.empty() || test.values.empty()) return;
  std::vector<SiteValue> olds(base.values.begin(), base.values.end());
  std::vector<SiteValue> news(test.values.begin(), test.values.end());
  BaseRecords::combine(olds);
  BaseRecords::combine(news);
  for (const SiteValue& value : news) {
    const auto old = std::ranges::lower_bound(olds, SiteValue{value.site, value.value});
    if (old == olds.end() || old->site != value.site || old->value != value.value) continue;
    const size_t kind = 1 + value.site.kind;
    add_share(shared[kind], Shares(base_sums[kind], test_sums[kind]).in_common(old->count, value.count));
  }
}

struct Score {
  [[nodiscard]] KindOverlaps as_shares(const KindSums& base_sums, const KindSums& test_sums) const {
    KindOverlaps kinds;
    for (size_t kind = 0; kind < count_kinds; ++kind) {
      const Shares shares(base_sums[kind], test_sums[kind]);
      kinds[kind] = {base_sums[kind], test_sums[kind], shares.as_fraction(shared[kind]),
                     shares.as_fraction(shares.of_new(mismatched[kind])),
                     shares.as_fraction(shares.of_new(only_in_test[kind]))};
    }
    return kinds;
  }

  Overlap found;  // without its kinds
  CommonShares shared{};
  KindSums mismatched{};
  KindSums only_in_test{};
};

bool is_reported(const StoredRecord& record, const OverlapOptions& options) {
  return (options.least_count && std::ranges::max(record.counts) >= *options.least_count) ||
         (!options.function.empty() && record.name.find(options.function) != std::string_view::npos);
}

Score score_group(const Side& base, const Side& test, size_t group, const OverlapOptions& options) {
  Score score;
  BaseRecords known(base.profile->records, base.by_group[group]);
  for (const u32 i : test.by_group[group]) {
    const PackedRecord record = test.profile->records[i];
    const KindSums sums = sums_of(record);
    const std::optional<PackedRecord> old = known.find(base.profile->records, record);
    if (!old && !known.has_name(record.name_hash)) {
      ++score.found.only_in_test;
      add(score.only_in_test, sums);
    } else if (sums[0] == 0) {
      ++score.found.overlapping;
    } else if (!old || old->counts.size() != record.counts.size() || old->sites != record.sites) {
      ++score.found.mismatched;
      add(score.mismatched, sums);
    } else {
      ++score.found.overlapping;
      add_shared(*old, record, base.sums, test.sums, score.shared);
      if (!is_reported(record, options)) continue;
      Score alone;
      add_shared(*old, record, sums_of(*old), sums, alone.shared);
      score.found.functions.push_back({i, alone.as_shares(sums_of(*old), sums)});
    }
  }
  return score;
}

}  // namespace

Overlap overlap(const Description& base, const Description& test, const OverlapOptions& options) {
  std::array<Side, 2> sides = {{{&base}, {&test}}};
  parallel_for(sides.size(), [&](size_t i) { sides[i].prepare(options.of_context_sensitive); });
  std::vector<Score> scores(groups);
  parallel_for(groups,
               [&](size_t group) { scores[group] = score_group(sides[0], sides[1], group, options); });

  Score whole;
  Overlap result;
  for (const Score& score : scores) {
    result.overlapping += score.found.overlapping;
    result.mismatched += score.found.mismatched;
    result.only_in_test += score.found.only_in_test;
    result.functions.insert(result.functions.end(), score.found.functions.begin(),
                            score.found.functions.end());
    for (size_t kind = 0; kind < count_kinds; ++kind) add_share(whole.shared[kind], score.shared[kind]);
    add(whole.mismatched, score.mismatched);
    add(whole.only_in_test, score.only_in_test);
  }
  result.kinds = whole.as_shares(sides[0].sums, sides[1].sums);
  std::ranges::sort(result.functions, {}, &FunctionOverlap::record);
  return result;
}

}  // namespace profuse::instr
