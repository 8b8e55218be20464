// The normalise stage for indexed and text profiles, which maps each record to its place in the threads'
// sums.
//
// Such files share no layout, because value data and --sparse move everything. But they list mostly the same
// functions in the same order, so a record usually matches the cached one after the previous match, and needs
// no look-up.
#pragma once

#include "formats/instr/entry_cache.h"
#include "formats/instr/record_list.h"
#include "stages/common/file_facts.h"
#include "stages/common/name_pool.h"

namespace profuse::instr {

// A function of one shape, and where its sums are in dense arrays.
struct Placement {
  const Name* name = nullptr;
  u64 hash = 0;
  u64 first_slot = 0;
  u64 bitmap_offset = 0;
  u32 counters = 0;
  u32 bitmap_size = 0;
  SiteCounts sites{};
};

// A snapshot of the functions that the job has met. Entry i belongs to placement i.
struct KnownRecords {
  AppendTable<Placement> placements;
  EntryCache entries;
  u64 slot_count = 0;
  u64 bitmap_size = 0;
};

// All threads share one. Safe to use from any thread.
class RecordCache {
 public:
  // Blank entries may take `room` bytes, and no more than a few of the largest file.
  RecordCache(NamePool& names, u64 room, WaitTimer waits = {}) : names_(&names), room_(room), waits_(waits) {}

  KnownRecords snapshot();

  // Sets the index of each record's placement, adds new records to the cache, and brings `known` up to date
  // with them. `file` is what the list was read from.
  void place(const RecordList& list, const InputFile& file, KnownRecords& known, std::vector<u32>& indexes);

  // Returns the placements, and frees the rest. No snapshot may be used afterwards.
  AppendTable<Placement> take();

 private:
  void learn(const RecordList& list, std::span<const u32> unknown, const InputFile& file,
             std::span<u32> indexes);
  void add(const ListedRecord& record, const Name* name, std::string_view blank, u32 version);

  NamePool* names_;
  u64 room_;
  WaitTimer waits_;
  std::mutex mutex_;
  KnownRecords newest_;
  Arena blanks_;
  u64 blank_bytes_ = 0;
  u64 largest_file_ = 0;
};

}  // namespace profuse::instr
