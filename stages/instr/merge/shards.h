// The shared half of the merge stage for instrumentation profiles.
#pragma once

#include <span>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "formats/instr/profile.h"
#include "stages/common/name_pool.h"
#include "stages/common/remapping.h"
#include "stages/merge/shards.h"

namespace profuse::instr {

// A view of one function's counts, which may be in a Record or in a thread's flat arrays.
struct RecordView {
  const Name* name = nullptr;
  u64 hash = 0;
  std::span<const u64> counts{};
  std::span<const u8> bitmap{};
  std::span<const SiteValue> values{};  // in any order
  std::span<const Uniformity> uniformity{};
  SiteCounts sites{};
  bool is_pseudo = false;
  InputIndex origin = no_input;
};

RecordView view_of(const Record& record);

// Sums by name, function hash and shape (the numbers of counters, bitmap bytes and value sites, and whether
// it is a pseudo count). Records that differ in shape stay apart until the emit stage.
class RecordShard {
 public:
  void add(std::span<const RecordView> views);

  // The records, ordered by name, function hash and shape.
  std::vector<Record> take_sorted();

 private:
  void start_with(std::span<const RecordView> views);
  u32 place(const RecordView& view, u64 key);
  void add_to_record(u32 position, const RecordView& view);

  std::vector<Record> records_;
  // The first batch is put in order and needs no index, which serves the usual job that has only one.
  size_t ordered_ = 0;
  absl::flat_hash_map<u64, u32> positions_;  // on a collision, a record takes the next free key
  // For records with long lists of values, how many the list had when it was last combined.
  absl::flat_hash_map<u32, size_t> combined_values_;
};

// The sums that all threads share. Remapping is applied here: renaming commutes with adding, so it can be
// done once for a thread's sums and not for each file.
class RecordShards {
 public:
  RecordShards(const Remapping& remapping, NamePool& names, WaitTimer waits = {});

  // Adds view(i), whose name is name_of(i), for each i below `count`. A view whose origin is no_input is
  // skipped. Views are made in the order of the shards, so prefetch(i) should ask for what view(i) will read.
  template <class NameOf, class View, class Prefetch>
  void add_renamed(size_t count, const NameOf& name_of, const View& view, const Prefetch& prefetch) {
    shards_.add_groups(
        count, [&](size_t i) { return renamed(name_of(i))->hash; },
        [&](RecordShard& shard, std::span<const u32> members) {
          std::vector<RecordView> views;
          views.reserve(members.size());
          constexpr size_t ahead = 32;
          for (size_t i = 0; i < members.size() + ahead; ++i) {
            if (i < members.size()) prefetch(members[i]);
            // Copying a view from the stack would stall, as wide loads wait for narrow stores.
            if (i >= ahead) new (&views.emplace_back()) RecordView(view(members[i - ahead]));
          }
          add_renamed(shard, views);
        });
  }
  void add_renamed(std::span<const Record> records);
  void add_as_named(std::span<const Record> records);

  [[nodiscard]] u64 renamed(u64 name_hash) const;
  [[nodiscard]] const Name* renamed(const Name* name) const;

  // Returns the records as in Profile::parts, but with a record for each shape of a function.
  std::vector<std::vector<Record>> take();

 private:
  void add_renamed(RecordShard& shard, std::vector<RecordView>& views) const;

  absl::flat_hash_map<u64, const Name*> new_names_;  // by the hash of the old name
  Shards<RecordShard> shards_;
};

// Adds `more` to `values`, and leaves those ordered by site and value, with no repeats.
void add_values(std::vector<SiteValue>& values, std::span<const SiteValue> more);

void add_uniformity(std::vector<Uniformity>& sums, std::span<const Uniformity> more);

}  // namespace profuse::instr
