// The records of a profile as its files store them: unmerged, and in the files' order. A giant program has
// millions, so they stay in the flat lists that the readers fill, and their names stay where they were read.
#pragma once

#include "formats/instr/record_list.h"

namespace profuse::instr {

class StoredRecords {
 public:
  StoredRecords() = default;
  // Takes the list's records, which must have no blanks.
  explicit StoredRecords(RecordList& list);

  void add(const StoredRecord& record);
  void add(StoredRecords more);

  [[nodiscard]] size_t size() const { return records_.size(); }
  [[nodiscard]] u64 name_hash(size_t i) const { return records_[i].name_hash; }
  StoredRecord operator[](size_t i) const {
    const ListedRecord& record = records_[i];
    const Start& start = starts_[i];
    return {record.name,
            record.name_hash,
            record.hash,
            {counts_.data() + start.count, record.counters},
            {bitmaps_.data() + start.bitmap, record.bitmap_size},
            {values_.data() + start.value, starts_[i + 1].value - start.value},
            record.sites};
  }
  [[nodiscard]] std::span<const SiteValue> values() const { return values_; }

 private:
  struct Start {
    size_t count = 0;
    size_t bitmap = 0;
    size_t value = 0;
  };

  std::vector<ListedRecord> records_;
  std::vector<Start> starts_ = {Start()};  // of each record, and then their end
  std::vector<u64> counts_;
  std::vector<u8> bitmaps_;
  std::vector<SiteValue> values_;
};

}  // namespace profuse::instr
