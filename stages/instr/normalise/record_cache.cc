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

std::optional<u32> find_placement(const KnownRecords& known, const ListedRecord& record) {
  return known.placements.find(key_of(record),
                               [&](const Placement& placement) { return matches(placement, record); });
}

}  // namespace

KnownRecords RecordCache::snapshot() {
  const std::unique_lock lock = waits_.lock(mutex_);
  return newest_;
}

void RecordCache::place(const RecordList& list, const InputFile& file, KnownRecords& known,
                        std::vector<u32>& indexes) {
  const std::span<const Placement> placements = known.placements.items();
  indexes.resize(list.records.size());
  std::vector<u32> unknown;
  for (u32 i = 0, next = 0; i < list.records.size(); ++i) {
    const ListedRecord& record = list.records[i];
    prefetch_after(placements, std::span(list.records).subspan(i), next);
    if (record.likely != ListedRecord::unknown) next = record.likely;
    if (next >= placements.size() || !matches(placements[next], record)) {
      const std::optional<u32> found = placements.empty() ? std::nullopt : find_placement(known, record);
      if (!found) {
        unknown.push_back(i);
        continue;
      }
      next = *found;
    }
    indexes[i] = next++;
  }
  if (unknown.empty()) return;
  known = {};  // so that the old table can go once it has been copied
  learn(list, unknown, file, indexes);
  known = snapshot();
}

void RecordCache::learn(const RecordList& list, std::span<const u32> unknown, const InputFile& file,
                        std::span<u32> indexes) {
  std::vector<std::string_view> texts;
  texts.reserve(unknown.size());
  for (const u32 i : unknown) texts.push_back(list.records[i].name);
  const std::vector<const Name*> names = names_->intern(std::exchange(texts, {}));
  u64 blank_bytes = 0;
  for (size_t k = 0; k < unknown.size(); ++k) {
    const ListedRecord& record = list.records[unknown[k]];
    blank_bytes += record.blank_entry.size();
    if (hash_agrees(record, *names[k])) continue;
    throw damaged(Reader(file.bytes).place_of(record.name.data()),
                  "this name does not have the hash {:#018x} that is stored with it", record.name_hash);
  }

  const std::unique_lock lock = waits_.lock(mutex_);
  largest_file_ = std::max<u64>(largest_file_, file.bytes.size());
  const u64 room = std::min<u64>({room_, 2 * largest_file_, std::numeric_limits<u32>::max()});
  u64 left = file.is_alone ? 0 : std::min(blank_bytes, room - blank_bytes_);
  char* copy = blanks_.allocate(left);
  newest_.placements.reserve(unknown.size());
  newest_.entries.reserve(unknown.size());
  for (size_t k = 0; k < unknown.size(); ++k) {
    if (const size_t ahead = k + 8; ahead < unknown.size()) {
      newest_.placements.prefetch(key_of(list.records[unknown[ahead]]));
      newest_.entries.prefetch(names[ahead]->hash);
    }
    const ListedRecord& record = list.records[unknown[k]];
    const std::optional<u32> found = find_placement(newest_, record);  // another thread may have been faster
    indexes[unknown[k]] = found.value_or(static_cast<u32>(newest_.placements.size()));
    if (found) continue;
    const size_t size = record.blank_entry.size() <= left ? record.blank_entry.copy(copy, left) : 0;
    add(record, names[k], {copy, size}, list.version);
    copy += size;
    left -= size;
  }
}

void RecordCache::add(const ListedRecord& record, const Name* name, std::string_view blank, u32 version) {
  newest_.placements.add({name, record.hash, newest_.slot_count, newest_.bitmap_size, record.counters,
                          record.bitmap_size, record.sites},
                         key_of(record));
  newest_.entries.add({name->hash, blank.data(), static_cast<u32>(blank.size()), version},
                      find_entry(newest_.entries, name->hash) ? std::nullopt : std::optional(name->hash));
  newest_.slot_count += record.counters;
  newest_.bitmap_size += record.bitmap_size;
  blank_bytes_ += blank.size();
}

AppendTable<Placement> RecordCache::take() {
  blanks_.clear();
  return std::exchange(newest_, {}).placements;
}

}  // namespace profuse::instr
