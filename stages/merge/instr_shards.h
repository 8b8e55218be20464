// The shared half of the merge stage for instrumentation profiles.
#pragma once

#include <span>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "formats/instr/profile.h"
#include "stages/common/shards.h"

namespace profuse::instr {

// A function's counts, wherever they are kept.
struct RecordView {
  const Name* name = nullptr;
  u64 hash = 0;
  std::span<const u64> counts;
  std::span<const u8> bitmap;
  std::span<const SiteValue> values;  // ordered by site and value, with no repeats
  SiteCounts sites{};
  u32 origin = 0;
};

// Sums by name, function hash and shape. Records that differ in shape stay apart until the emit stage.
class RecordShard {
 public:
  void add(const RecordView& view);

  // The records, ordered by name, function hash and shape.
  std::vector<Record> take_sorted();

 private:
  using Key = std::tuple<const Name*, u64, u32, u32, u64>;

  absl::flat_hash_map<Key, u32> indexes_;
  std::vector<Record> records_;
};

using RecordShards = Shards<RecordShard>;

// Adds `more` to `values`. Both are ordered by site and value, with no repeats.
void add_values(std::vector<SiteValue>& values, std::span<const SiteValue> more);

}  // namespace profuse::instr
