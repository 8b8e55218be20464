// Sums in flat arrays, to which a thread adds without looking a function up.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "stages/instr/decode/raw.h"
#include "stages/instr/merge/shards.h"
#include "stages/instr/normalise/record_cache.h"

namespace profuse::instr {

struct DenseSums {
  // A function's index and a site packed into one word, then a value.
  using ValueKey = std::pair<u64, u64>;

  void add_value(u32 function, const SiteValue& seen, u64 weight);
  // Adds the sums to the shards, skipping any function whose origin is no_input.
  void flush(std::span<const Placement> functions, std::span<const InputIndex> origins,
             RecordShards& shards) const;
  [[nodiscard]] size_t memory() const;

  std::vector<u64> slots;
  std::vector<u8> bitmap;
  absl::flat_hash_map<ValueKey, u64> values;
};

// The sum of any number of runs of one layout. Adding a run looks nothing up but the values it saw.
class LayoutSums {
 public:
  LayoutSums() = default;
  LayoutSums(std::shared_ptr<const Layout> layout, size_t bitmap_size);

  void add(const Run& run, u64 weight, InputIndex input, const Kernels& kernels);
  void add(const LayoutSums& other, const Kernels& kernels);
  void flush(RecordShards& shards) const;
  [[nodiscard]] size_t memory() const { return sums_.memory(); }

 private:
  std::shared_ptr<const Layout> layout_;
  DenseSums sums_;
  InputIndex origin_ = no_input;
};

// The sum of any number of indexed and text profiles.
class ListSums {
 public:
  ListSums(NamePool& names, u64 room_for_entries) : known(names, room_for_entries) {}

  // `indexes` are what known.read() returned for the list. Pseudo counts and uniformity bits do not fit the
  // arrays, and go straight to the shards.
  void add(const RecordList& list, std::span<const u32> indexes, u64 weight, InputIndex input,
           RecordShards& shards);
  // Adds the sums to the shards, and empties the record cache.
  void flush(RecordShards& shards);
  [[nodiscard]] size_t memory() const {
    return known.memory() + sums_.memory() + origins_.size() * sizeof(InputIndex);
  }

  RecordCache known;

 private:
  DenseSums sums_;
  std::vector<InputIndex> origins_;
};

// Adds the uniformity counters of a run of GPU code to the shards. The run's ordinary counts are not added.
void add_uniformity(const Run& run, u64 weight, InputIndex input, RecordShards& shards);

}  // namespace profuse::instr
