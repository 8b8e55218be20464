// The records of a profile as its files store them: unmerged, and in the files' order. A giant program has
// millions, and touching fresh memory for them is most of the cost. So they are packed in batches, which are
// made in parallel, and their names stay where they were read.
#pragma once

#include "formats/instr/record_list.h"

namespace profuse::instr {

struct PackedRecord : StoredRecord {
  bool has_run = false;  // whether any counter is above 0
};

class RecordBatch {
 public:
  RecordBatch() = default;
  // The list must have no blanks. Its values are put in site order.
  explicit RecordBatch(RecordList& list);

  [[nodiscard]] size_t size() const { return entries_.size(); }
  PackedRecord operator[](size_t i) const {
    const Entry& entry = entries_[i];
    const bool has_run = entry.first_count != never_ran;
    const Extras& before = extras_[entry.extras - (entry.extras > 0 ? 1 : 0)];
    const Extras& extras = extras_[entry.extras];
    return {{{entry.name, entry.name_size},
             entry.name_hash,
             entry.hash,
             {has_run ? counts_.data() + entry.first_count : zeros_.data(), entry.counters},
             {bitmaps_.data() + before.end_bitmap, bitmaps_.data() + extras.end_bitmap},
             {values_.data() + before.end_value, values_.data() + extras.end_value},
             extras.sites},
            has_run};
  }
  [[nodiscard]] std::span<const SiteValue> values() const { return values_; }

 private:
  static constexpr u32 never_ran = ~u32{0};

  struct Entry {
    const char* name;
    u64 name_hash;
    u64 hash;
    u32 first_count;
    u32 counters;
    u32 name_size;
    u32 extras;  // 0 if it has neither a bitmap nor value sites
  };
  struct Extras {
    size_t end_bitmap = 0;
    size_t end_value = 0;
    SiteCounts sites{};
  };

  std::vector<Entry> entries_;
  std::vector<Extras> extras_;
  std::vector<u64> counts_;
  std::vector<u64> zeros_;  // the counters of every record that never ran, as most have not
  std::vector<u8> bitmaps_;
  std::vector<SiteValue> values_;
};

class StoredRecords {
 public:
  StoredRecords() = default;
  explicit StoredRecords(std::vector<RecordBatch> batches) { add(std::move(batches)); }

  void add(std::vector<RecordBatch> batches);
  void add(StoredRecords more) { add(std::move(more.batches_)); }

  [[nodiscard]] size_t size() const { return starts_.back(); }
  [[nodiscard]] std::span<const RecordBatch> batches() const { return batches_; }
  PackedRecord operator[](size_t i) const {
    size_t batch = batch_at_[i / stride];
    while (starts_[batch + 1] <= i) ++batch;
    return batches_[batch][i - starts_[batch]];
  }

 private:
  static constexpr size_t stride = 64;

  std::vector<RecordBatch> batches_;
  std::vector<size_t> starts_ = {0};  // the number of each batch's first record, and then of all records
  std::vector<size_t> batch_at_;      // for each multiple of the stride, the batch that has that record
};

// Makes batches of `count` records in parallel. list(i, batch) appends record i and its data.
std::vector<RecordBatch> make_batches(size_t count, const std::function<void(size_t, RecordList&)>& list);

// Sorts by function and site. Text may list a function's kinds in any order, and a raw profile may come back
// to a weak function. The values of one site keep their order.
void put_in_site_order(std::vector<FunctionValue>& values);

}  // namespace profuse::instr
