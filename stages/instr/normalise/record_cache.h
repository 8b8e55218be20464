// The normalise stage for indexed and text profiles, which maps each record to its place in a thread's sums.
//
// Such files share no layout, because value data and --sparse move everything. But they list mostly the same
// functions in the same order, so a record usually matches the cached one after the previous match, and needs
// no look-up.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "formats/instr/entry_cache.h"
#include "formats/instr/record_list.h"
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

// Each thread has its own.
class RecordCache {
 public:
  // `room` is the entry cache's size in bytes. memory() does not count that cache, so it never causes a
  // flush.
  RecordCache(NamePool& names, u64 room) : names_(&names), room_(room), entries_(room) {}

  // Returns the index of each record's placement, and adds new records to the cache. The result is valid
  // until the next call. `file` is what the list was read from.
  std::span<const u32> read(const RecordList& list, std::string_view file);

  [[nodiscard]] std::span<const Placement> placements() const { return placements_; }
  // The entry cache. Entry i belongs to placement i, and placements added after it filled up have none.
  [[nodiscard]] const EntryCache& entries() const { return entries_; }
  [[nodiscard]] u64 slot_count() const { return slot_count_; }
  [[nodiscard]] u64 bitmap_size() const { return bitmap_size_; }
  [[nodiscard]] size_t memory() const {
    return placements_.capacity() * sizeof(Placement) + by_key_.capacity() * 2 * sizeof(u64);
  }
  void forget() { *this = RecordCache(*names_, room_); }

 private:
  void learn(const RecordList& list, std::span<const u32> unknown, std::string_view file);

  NamePool* names_;
  u64 room_;
  std::vector<Placement> placements_;
  EntryCache entries_;
  absl::flat_hash_map<u64, u32> by_key_;  // a collision only costs a second placement
  std::vector<u32> indexes_;
  u64 slot_count_ = 0;
  u64 bitmap_size_ = 0;
};

}  // namespace profuse::instr
