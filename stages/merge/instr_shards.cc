#include "stages/merge/instr_shards.h"

#include <algorithm>
#include <numeric>

namespace profuse::instr {

void RecordShard::add(const RecordView& view) {
  const u64 sites = u64{view.sites[0]} << 32U | u64{view.sites[1]} << 16U | view.sites[2];
  const Key key{view.name, view.hash, view.counts.size(), view.bitmap.size(), sites};
  const auto [known, is_new] = indexes_.try_emplace(key, records_.size());
  if (is_new) {
    records_.push_back({view.name,
                        view.hash,
                        {view.counts.begin(), view.counts.end()},
                        {view.bitmap.begin(), view.bitmap.end()},
                        {view.values.begin(), view.values.end()},
                        view.sites,
                        view.origin});
    return;
  }
  Record& record = records_[known->second];
  for (size_t i = 0; i < view.counts.size(); ++i) add_to(record.counts[i], view.counts[i]);
  for (size_t i = 0; i < view.bitmap.size(); ++i) record.bitmap[i] |= view.bitmap[i];
  add_values(record.values, view.values);
  record.origin = std::min(record.origin, view.origin);
}

std::vector<Record> RecordShard::take_sorted() {
  indexes_ = {};
  std::ranges::sort(records_, [](const Record& a, const Record& b) {
    if (a.name != b.name) return *a.name < *b.name;
    return std::tuple(a.hash, a.counts.size(), a.bitmap.size(), a.sites) <
           std::tuple(b.hash, b.counts.size(), b.bitmap.size(), b.sites);
  });
  return std::move(records_);
}

void add_values(std::vector<SiteValue>& values, std::span<const SiteValue> more) {
  if (more.empty()) return;
  std::vector<SiteValue> all(values.size() + more.size());
  std::ranges::merge(values, more, all.begin());
  sort_and_combine(
      all, [](const SiteValue& value) { return std::pair(value.site, value.value); },
      [](SiteValue& sum, const SiteValue& value) { add_to(sum.count, value.count); });
  values = std::move(all);
}

}  // namespace profuse::instr
