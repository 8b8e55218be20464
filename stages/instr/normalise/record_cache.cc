#include "stages/instr/normalise/record_cache.h"

#include "formats/common/reader.h"

namespace profuse::instr {
namespace {

bool hash_agrees(const ListedRecord& record, const Name& name) {
  return record.name_hash == 0 || record.name_hash == name.hash;
}

bool matches(const Placement& known, const ListedRecord& record) {
  return known.hash == record.hash && known.counters == record.counters &&
         known.bitmap_size == record.bitmap_size && known.sites == record.sites &&
         hash_agrees(record, *known.name) && known.name->text == record.name;
}

u64 key_of(const ListedRecord& record) {
  return absl::HashOf(record.name_hash != 0 ? record.name_hash : fast_hash(record.name), record.hash,
                      record.counters, record.bitmap_size, record.sites);
}

// Prefetches the placement that the record 16 ahead will probably need, and the name for the record 8 ahead.
void prefetch_after(std::span<const Placement> known, std::span<const ListedRecord> records, size_t next) {
  const auto expected = [&](size_t ahead) -> size_t {
    const bool has_hint = ahead < records.size() && records[ahead].likely != ListedRecord::unknown;
    return has_hint ? records[ahead].likely : next + ahead;
  };
  if (const size_t far = expected(16); far < known.size()) prefetch(&known[far], sizeof(Placement));
  if (const size_t near = expected(8); near < known.size()) prefetch(known[near].name);
}

}  // namespace

std::span<const u32> RecordCache::read(const RecordList& list, std::string_view file) {
  indexes_.resize(list.records.size());
  std::vector<u32> unknown;
  for (u32 i = 0, next = 0; i < list.records.size(); ++i) {
    const ListedRecord& record = list.records[i];
    prefetch_after(placements_, std::span(list.records).subspan(i), next);
    if (record.likely != ListedRecord::unknown) next = record.likely;
    if (next >= placements_.size() || !matches(placements_[next], record)) {
      const auto found = by_key_.find(key_of(record));
      if (found == by_key_.end() || !matches(placements_[found->second], record)) {
        unknown.push_back(i);
        continue;
      }
      next = found->second;
    }
    indexes_[i] = next++;
  }
  if (!unknown.empty()) learn(list, unknown, file);
  return indexes_;
}

void RecordCache::learn(const RecordList& list, std::span<const u32> unknown, std::string_view file) {
  std::vector<std::string_view> texts;
  texts.reserve(unknown.size());
  for (const u32 i : unknown) texts.push_back(list.records[i].name);
  const std::vector<const Name*> names = names_->intern(texts);
  if (placements_.empty()) {
    placements_.reserve(unknown.size());
    by_key_.reserve(unknown.size());
    size_t blank_bytes = 0;
    for (const ListedRecord& record : list.records) blank_bytes += record.blank_entry.size();
    entries_.reserve(unknown.size(), blank_bytes);
  }
  for (size_t k = 0; k < unknown.size(); ++k) {
    const ListedRecord& record = list.records[unknown[k]];
    if (!hash_agrees(record, *names[k])) {
      throw damaged(Reader(file).place_of(record.name.data()),
                    "this name does not have the hash {:#018x} that is stored with it", record.name_hash);
    }
    by_key_[key_of(record)] = indexes_[unknown[k]] = static_cast<u32>(placements_.size());
    placements_.push_back({names[k], record.hash, slot_count_, bitmap_size_, record.counters,
                           record.bitmap_size, record.sites});
    entries_.add(names[k]->hash, record.blank_entry, list.version);
    slot_count_ += record.counters;
    bitmap_size_ += record.bitmap_size;
  }
}

}  // namespace profuse::instr
