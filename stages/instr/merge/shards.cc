#include "stages/instr/merge/shards.h"

#include <algorithm>

namespace profuse::instr {
namespace {

void combine_values(std::vector<SiteValue>& values) {
  sort_and_combine(
      values, [](const SiteValue& value) { return std::pair(value.site, value.value); },
      [](SiteValue& sum, const SiteValue& value) { add_to(sum.count, value.count); });
}

// Of a Record or a RecordView.
auto shape_of(const auto& record) {
  return std::tuple(record.hash, record.is_pseudo, record.counts.size(), record.bitmap.size(), record.sites);
}

bool is_same_record(const auto& a, const auto& b) { return a.name == b.name && shape_of(a) == shape_of(b); }

u64 key_of(const auto& record) {
  return absl::HashOf(record.name, record.hash, record.counts.size() ^ record.bitmap.size() << 32U,
                      u64{record.sites[0]} << 32U | u64{record.sites[1]} << 16U | record.sites[2]);
}

// Returns the records ordered by name, function hash and shape. They are large, so pointers are sorted
// instead. The name hashes are spread evenly, so a counting sort on the bits below the shard's does most of
// the work.
template <class AnyRecord>
std::vector<std::pair<u64, AnyRecord*>> in_order(std::span<AnyRecord> records) {
  constexpr size_t ahead = 16;
  std::vector<u64> hashes(records.size());
  for (size_t i = 0; i < records.size(); ++i) {
    if (i + ahead < records.size()) prefetch(records[i + ahead].name, sizeof(u64));
    hashes[i] = records[i].name->hash;
  }
  const auto bits = static_cast<unsigned>(std::bit_width(records.size() | 1U));
  const Grouping by_prefix(records.size(), size_t{1} << bits,
                           [&](size_t i) { return hashes[i] << shard_bits >> (64 - bits); });
  std::vector<std::pair<u64, AnyRecord*>> order;
  order.reserve(records.size());
  for (size_t prefix = 0; prefix < size_t{1} << bits; ++prefix) {
    for (const u32 i : by_prefix[prefix]) order.emplace_back(hashes[i], &records[i]);
    if (by_prefix[prefix].size() < 2) continue;
    std::ranges::sort(std::span(order).last(by_prefix[prefix].size()), [](const auto& a, const auto& b) {
      if (a.first != b.first) return a.first < b.first;
      return a.second->name != b.second->name ? *a.second->name < *b.second->name
                                              : shape_of(*a.second) < shape_of(*b.second);
    });
  }
  return order;
}

Record blank_record_like(const RecordView& view) {
  return {.name = view.name,
          .hash = view.hash,
          .counts = Counters(view.counts.size()),
          .bitmap = std::vector<u8>(view.bitmap.size()),
          .sites = view.sites,
          .is_pseudo = view.is_pseudo,
          .origin = no_input};
}

}  // namespace

RecordView view_of(const Record& record) {
  return {record.name,       record.hash,  record.counts,    record.bitmap, record.values,
          record.uniformity, record.sites, record.is_pseudo, record.origin};
}

// A long list of values is combined only once it has doubled. Every program that is built on one test
// framework adds its own targets to one call site, which would otherwise take quadratic time.
void RecordShard::add_to_record(u32 position, const RecordView& view) {
  constexpr size_t short_list = 32;
  Record& record = records_[position];
  for (size_t i = 0; i < view.counts.size(); ++i)
    record.counts[i] = combined(record.counts[i], view.counts[i], view.is_pseudo);
  for (size_t i = 0; i < view.bitmap.size(); ++i) record.bitmap[i] |= view.bitmap[i];
  if (!view.uniformity.empty()) add_uniformity(record.uniformity, view.uniformity);
  record.origin = std::min(record.origin, view.origin);
  if (view.values.empty()) return;
  record.values.insert(record.values.end(), view.values.begin(), view.values.end());
  if (record.values.size() <= short_list) {
    combine_values(record.values);
  } else if (size_t& size = combined_values_[position]; record.values.size() >= 2 * size) {
    combine_values(record.values);
    size = record.values.size();
  }
}

void RecordShard::start_with(std::span<const RecordView> views) {
  constexpr size_t ahead = 8;
  const std::vector<std::pair<u64, const RecordView*>> order = in_order(views);
  const auto is_new = [&](size_t i) {
    return i == 0 || order[i - 1].first != order[i].first ||
           !is_same_record(*order[i - 1].second, *order[i].second);
  };
  size_t count = 0;
  for (size_t i = 0; i < order.size(); ++i) count += is_new(i) ? 1 : 0;
  records_.reserve(count);
  for (size_t i = 0; i < order.size(); ++i) {
    if (i + ahead < order.size()) prefetch(order[i + ahead].second->counts.data());
    if (is_new(i)) records_.push_back(blank_record_like(*order[i].second));
    add_to_record(static_cast<u32>(records_.size() - 1), *order[i].second);
  }
  ordered_ = records_.size();
}

u32 RecordShard::place(const RecordView& view, u64 key) {
  for (;; ++key) {
    const auto [found, is_new] = positions_.try_emplace(key, records_.size());
    if (is_new) records_.push_back(blank_record_like(view));
    if (is_new || is_same_record(records_[found->second], view)) return found->second;
  }
}

// Reaching a record costs three cache misses, so each step is done for many views at once, with prefetching.
void RecordShard::add(std::span<const RecordView> views) {
  if (records_.empty()) {
    start_with(views);
    return;
  }
  for (auto i = static_cast<u32>(positions_.size()); i < records_.size(); ++i) {
    for (u64 key = key_of(records_[i]); !positions_.try_emplace(key, i).second;) ++key;
  }
  constexpr size_t step = 32;
  for (size_t first = 0; first < views.size(); first += step) {
    const std::span<const RecordView> batch = views.subspan(first, std::min(step, views.size() - first));
    std::array<u64, step> keys{};
    for (size_t i = 0; i < batch.size(); ++i) {
      positions_.prefetch(keys[i] = key_of(batch[i]));
      prefetch(batch[i].counts.data());
    }
    for (size_t i = 0; i < batch.size(); ++i) {
      if (const auto found = positions_.find(keys[i]); found != positions_.end())
        prefetch(&records_[found->second], sizeof(Record));
    }
    std::array<u32, step> places{};
    for (size_t i = 0; i < batch.size(); ++i)
      prefetch(records_[places[i] = place(batch[i], keys[i])].counts.data());
    for (size_t i = 0; i < batch.size(); ++i) add_to_record(places[i], batch[i]);
  }
}

std::vector<Record> RecordShard::take_sorted() {
  std::exchange(positions_, {});
  for (const auto& [position, size] : std::exchange(combined_values_, {}))
    combine_values(records_[position].values);
  std::vector<Record> records = std::exchange(records_, {});
  if (std::exchange(ordered_, 0) == records.size()) return records;
  std::vector<Record> sorted;
  sorted.reserve(records.size());
  for (const auto& [hash, record] : in_order(std::span(records))) sorted.push_back(std::move(*record));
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
    views[i].name = renamed(views[i].name);
    views[i].values = values;
  }
  shard.add(views);
}

void RecordShards::add_renamed(std::span<const Record> records) {
  add_renamed(
      records.size(), [&](size_t i) { return records[i].name; },
      [&](size_t i) { return view_of(records[i]); },
      [&](size_t i) { prefetch(&records[i], sizeof(Record)); });
}

void RecordShards::add_as_named(std::span<const Record> records) {
  shards_.add_groups(
      records.size(), [&](size_t i) { return records[i].name->hash; },
      [&](RecordShard& shard, std::span<const u32> members) {
        std::vector<RecordView> views;
        views.reserve(members.size());
        for (const u32 i : members) views.push_back(view_of(records[i]));
        shard.add(views);
      });
}

std::vector<std::vector<Record>> RecordShards::take() {
  return shards_.take_each([](RecordShard shard) { return shard.take_sorted(); });
}

void add_values(std::vector<SiteValue>& values, std::span<const SiteValue> more) {
  values.insert(values.end(), more.begin(), more.end());
  combine_values(values);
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
