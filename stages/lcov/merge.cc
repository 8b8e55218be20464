#include "stages/lcov/merge.h"

#include <set>

namespace profuse::lcov {
namespace {

template <class Record>
void add_records(std::vector<Record>& sums, size_t& folded, std::vector<Record>& records) {
  if (sums.empty()) {
    sums = std::move(records);
    folded = sums.size();
    return;
  }
  size_t at = 0;
  for (const Record& record : records) {
    if (at < folded && sums[at].key() < record.key()) {
      const std::span<const Record> known = std::span(sums).first(folded);
      at = static_cast<size_t>(std::ranges::lower_bound(known.subspan(at), record.key(), {}, &Record::key) -
                               known.begin());
    }
    if (at < folded && sums[at].key() == record.key()) {
      sums[at++].add(record);
    } else {
      sums.push_back(record);
    }
  }
  if (sums.size() <= 2 * folded) return;
  fold(sums);
  folded = sums.size();
}

}  // namespace

void SectionSum::add(Section section) {
  size_t list = 0;
  for_each_list([&](auto& sums, auto& records) { add_records(sums, folded_.at(list++), records); }, records_,
                section);
}

Section SectionSum::take() {
  size_t list = 0;
  for_each_list(
      [&](auto& sums) {
        if (sums.size() > std::exchange(folded_.at(list++), 0)) fold(sums);
      },
      records_);
  return std::exchange(records_, {});
}

LayoutSum::LayoutSum(const DecodedSection& first)
    : key_(first.source.path, first.test_name),
      layout_(first.layout),
      counts_(layout_->counters()),
      is_evaluated_(counts_.size()) {}

void LayoutSum::add(const DecodedSection& section, u64 weight, InputIndex input) {
  for (const auto [counter, count] : section.hits.counts) {
    add_to(counts_[counter], count, weight);
    is_evaluated_[counter] = true;
  }
  add_to(weight_, weight);
  first_ = std::min(first_, {input, section.first_line});
}

Section LayoutSum::records() const {
  Section section = layout_->records();
  size_t counter = 0;
  for_each_counted_list(
      [&]<class Record>(std::vector<Record>& list) {
        for (Record& record : list) {
          if constexpr (std::is_same_v<Record, Branch>) record.is_evaluated |= is_evaluated_[counter];
          record.count = saturating_add(saturating_multiply(record.count, weight_), counts_[counter++]);
        }
      },
      section);
  for (Fingerprint& fingerprint : section.fingerprints)
    fingerprint.origin = {first_.input, first_.line + fingerprint.origin.line};
  return section;
}

void LayoutSum::flush_into(SectionShards& shards) const {
  Section section = records();
  shards.with_shard(key_.first->hash, [&](auto& shard) { shard[key_].add(std::move(section)); });
}

void LocalSums::add(DecodedFile& sections, u64 weight, InputIndex input) {
  for (DecodedSection& section : sections) {
    if (section.source.is_left_out) {
      left_out.insert(section.source.path);
      continue;
    }
    auto held = by_path_.find(section.source.path);
    if (held != by_path_.end() && held->second.takes(section)) {
      held->second.add(section, weight, input);
      continue;
    }
    if (held != by_path_.end()) {
      held->second.flush_into(*shards_);
      memory_ -= held->second.memory();
      by_path_.erase(held);
    }
    LayoutSum sum(section);
    sum.add(section, weight, input);
    if (section.layout->is_evicted()) {
      sum.flush_into(*shards_);
      section.layout.reset();
    } else {
      memory_ += sum.memory();
      by_path_.emplace(section.source.path, std::move(sum));
    }
  }
}

// Each sum is freed as soon as it has been added, with the layout if this was its last user.
void LocalSums::flush() {
  for (auto& [path, sum] : by_path_) LayoutSum(std::move(sum)).flush_into(*shards_);
  by_path_ = {};
  memory_ = 0;
}

Merged take_merged(SectionShards& shards, std::span<LocalSums* const> locals) {
  Merged merged;
  merged.sources = shards.take_all([](absl::flat_hash_map<SectionKey, SectionSum> shard) {
    std::vector<MergedSource> sources;
    absl::flat_hash_map<const Name*, size_t> places;
    for (auto& [key, sum] : shard) {
      const auto [place, is_new] = places.try_emplace(key.first, sources.size());
      if (is_new) sources.push_back({key.first, {}});
      sources[place->second].tests.push_back({key.second, sum.take()});
    }
    for (MergedSource& source : sources)
      std::ranges::sort(source.tests, {}, [](const MergedSource::Test& test) { return test.name->text; });
    return sources;
  });
  std::ranges::sort(merged.sources, {}, [](const MergedSource& source) { return source.path->text; });
  std::set<std::string_view> left_out;
  for (const LocalSums* local : locals) {
    for (const Name* path : local->left_out) left_out.insert(path->text);
  }
  merged.left_out = {left_out.begin(), left_out.end()};
  return merged;
}

// Checksums make no version, since programs differ in which lines of a header they have. Nor does the sum of
// two versions have one, so it stays, and its clash is reported.
FunctionId id_of(const MergedSource& source, const Section& records) {
  const auto versions =
      std::ranges::equal_range(records.fingerprints, Fingerprint::Site(), {}, &Fingerprint::site);
  return {source.path->hash, versions.size() == 1 ? versions.front().text->hash : 0, Absence::not_built};
}

}  // namespace profuse::lcov
