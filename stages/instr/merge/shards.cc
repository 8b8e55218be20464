#include "stages/instr/merge/shards.h"

#include <algorithm>

namespace profuse::instr {
namespace {

void combine_values(std::vector<SiteValue>& values) {
  sort_and_combine(
      values, [](const SiteValue& value) { return std::pair(value.site, value.value); },
      [](SiteValue& sum, const SiteValue& value) { add_to(sum.count, value.count); });
}

bool is_before(const Record& a, const Record& b) {
  if (a.name != b.name) return *a.name < *b.name;
  return std::tuple(a.hash, a.is_pseudo, a.counts.size(), a.bitmap.size(), a.sites) <
         std::tuple(b.hash, b.is_pseudo, b.counts.size(), b.bitmap.size(), b.sites);
}

void add_to_record(Record& record, const RecordView& view) {
  for (size_t i = 0; i < view.counts.size(); ++i)
    record.counts[i] = combined(record.counts[i], view.counts[i], view.is_pseudo);
  for (size_t i = 0; i < view.bitmap.size(); ++i) record.bitmap[i] |= view.bitmap[i];
  add_values(record.values, view.values);
  add_uniformity(record.uniformity, view.uniformity);
  record.origin = std::min(record.origin, view.origin);
}

}  // namespace

RecordView view_of(const Record& record) {
  return {record.name,       record.hash,  record.counts,    record.bitmap, record.values,
          record.uniformity, record.sites, record.is_pseudo, record.origin};
}

RecordShard::Key RecordShard::key_of(const RecordView& view) {
  const u64 shape = u64{view.is_pseudo ? 1U : 0U} << 48U | u64{view.sites[0]} << 32U |
                    u64{view.sites[1]} << 16U | view.sites[2];
  return {view.name, view.hash, view.counts.size(), view.bitmap.size(), shape};
}

// Reaching a record costs three cache misses, so each step is done for all the views at once, with
// prefetching.
void RecordShard::add(std::span<const RecordView> views) {
  if (records_.empty()) {
    records_.reserve(views.size());
    indexes_.reserve(views.size());
  }
  for (const RecordView& view : views) {
    indexes_.prefetch(key_of(view));
    prefetch(view.counts.data());
  }
  std::vector<u32> positions;
  positions.reserve(views.size());
  for (const RecordView& view : views) {
    const auto [known, is_new] = indexes_.try_emplace(key_of(view), records_.size());
    if (is_new) {
      records_.push_back({.name = view.name,
                          .hash = view.hash,
                          .counts = Counters(view.counts.size()),
                          .bitmap = std::vector<u8>(view.bitmap.size()),
                          .sites = view.sites,
                          .is_pseudo = view.is_pseudo,
                          .origin = no_input});
    }
    prefetch(&records_[positions.emplace_back(known->second)], sizeof(Record));
  }
  for (const u32 position : positions) prefetch(records_[position].counts.data());
  for (size_t i = 0; i < views.size(); ++i) add_to_record(records_[positions[i]], views[i]);
}

std::vector<Record> RecordShard::take_sorted() {
  std::exchange(indexes_, {});
  // Records are large, so sort pairs of name hash and pointer, and then move each record once.
  std::vector<Record> records = std::exchange(records_, {});
  std::vector<std::pair<u64, Record*>> order;
  order.reserve(records.size());
  for (Record& record : records) order.emplace_back(record.name->hash, &record);
  std::ranges::sort(order, [](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : is_before(*a.second, *b.second);
  });
  std::vector<Record> sorted;
  sorted.reserve(order.size());
  for (const auto& [hash, record] : order) sorted.push_back(std::move(*record));
  return sorted;
}

RecordShards::RecordShards(const Remapping& remapping, NamePool& names, WaitTimer waits) : shards_(waits) {
  if (remapping.empty()) return;
  std::vector<std::string_view> texts;
  for (const auto& [old_name, new_name] : remapping) texts.push_back(new_name);
  const std::vector<const Name*> pooled = names.intern(texts);
  for (size_t i = 0; const auto& [old_name, new_name] : remapping)
    new_names_[md5_hash(old_name)] = pooled[i++];
}

u64 RecordShards::renamed(u64 name_hash) const {
  const auto found = new_names_.find(name_hash);
  return found != new_names_.end() ? found->second->hash : name_hash;
}

const Name* RecordShards::renamed(const Name* name) const {
  if (new_names_.empty()) return name;
  const auto found = new_names_.find(name->hash);
  return found != new_names_.end() ? found->second : name;
}

void RecordShards::add_renamed(RecordShard& shard, std::vector<RecordView>& views) const {
  std::erase_if(views, [](const RecordView& view) { return view.origin == no_input; });
  std::vector<std::vector<SiteValue>> renamed_values(new_names_.empty() ? 0 : views.size());
  for (size_t i = 0; i < renamed_values.size(); ++i) {
    std::vector<SiteValue>& values = renamed_values[i];
    values.assign(views[i].values.begin(), views[i].values.end());
    for (SiteValue& value : values)
      value.value = value.site.kind == memory_size ? value.value : renamed(value.value);
    combine_values(values);
    views[i].name = renamed(views[i].name);
    views[i].values = values;
  }
  shard.add(views);
}

void RecordShards::add_renamed(std::span<const Record> records) {
  add_renamed(
      records.size(), [&](size_t i) { return records[i].name; },
      [&](size_t i) { return view_of(records[i]); });
}

void RecordShards::add_as_named(std::span<const Record> records) {
  shards_.add_batch(
      records.size(), [&](size_t i) { return records[i].name->hash; },
      [&](RecordShard& shard, size_t i) { shard.add(std::array{view_of(records[i])}); });
}

std::vector<std::vector<Record>> RecordShards::take() {
  return shards_.take_each([](RecordShard shard) { return shard.take_sorted(); });
}

void add_values(std::vector<SiteValue>& values, std::span<const SiteValue> more) {
  if (more.empty()) return;
  std::vector<SiteValue> all(values.size() + more.size());
  std::ranges::merge(values, more, all.begin());
  combine_values(all);
  values = std::move(all);
}

void add_uniformity(std::vector<Uniformity>& sums, std::span<const Uniformity> more) {
  sums.resize(std::max(sums.size(), more.size()));
  for (size_t i = 0; i < more.size(); ++i) {
    add_to(sums[i].uniform, more[i].uniform);
    add_to(sums[i].count, more[i].count);
    sums[i].is_divergent |= more[i].is_divergent;
  }
}

}  // namespace profuse::instr
