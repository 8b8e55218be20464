#include "stages/normalise/instr_known.h"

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

}  // namespace

std::span<const u32> KnownRecords::read(const RecordList& list, std::string_view file) {
  constexpr size_t lookahead = 8;
  indexes_.resize(list.records.size());
  std::vector<u32> unknown;
  for (u32 i = 0, next = 0; i < list.records.size(); ++i) {
    const ListedRecord& record = list.records[i];
    if (next + lookahead < placements_.size()) prefetch(placements_[next + lookahead].name);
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

void KnownRecords::learn(const RecordList& list, std::span<const u32> unknown, std::string_view file) {
  std::vector<std::string_view> texts;
  texts.reserve(unknown.size());
  for (const u32 i : unknown) texts.push_back(list.records[i].name);
  const std::vector<const Name*> names = names_->intern(texts);
  for (size_t k = 0; k < unknown.size(); ++k) {
    const ListedRecord& record = list.records[unknown[k]];
    if (!hash_agrees(record, *names[k])) {
      throw damaged(Reader(file).place_of(record.name.data()),
                    "this name does not have the hash {:#018x} that is stored with it", record.name_hash);
    }
    by_key_[key_of(record)] = indexes_[unknown[k]] = static_cast<u32>(placements_.size());
    placements_.push_back({names[k], record.hash, slot_count_, bitmap_size_, record.counters,
                           record.bitmap_size, record.sites});
    slot_count_ += record.counters;
    bitmap_size_ += record.bitmap_size;
  }
}

}  // namespace profuse::instr
