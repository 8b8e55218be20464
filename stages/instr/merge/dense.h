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
  void add(const DenseSums& other, const Kernels& kernels);
  // Moves the values from the map into lists by function, as view() needs. Nothing may be added afterwards.
  void list_values(size_t functions);
  [[nodiscard]] RecordView view(size_t index, const Placement& function, InputIndex origin) const;

  std::vector<u64> slots;
  std::vector<u8> bitmap;
  absl::flat_hash_map<ValueKey, u64> values;

 private:
  std::vector<SiteValue> listed_values_;
  std::vector<size_t> first_values_;  // of each function; empty if there are no values
};

// The sum of any number of runs of one layout. Adding a run looks nothing up but the values it saw.
class LayoutSums {
 public:
  LayoutSums() = default;
  LayoutSums(std::shared_ptr<const Layout> layout, size_t bitmap_size);

  void add(const Run& run, u64 weight, InputIndex input, const Kernels& kernels);
  void add(const LayoutSums& other, const Kernels& kernels);
  [[nodiscard]] const Layout& layout() const { return *layout_; }

  // Adds them all to the shards as one batch, and frees them.
  friend void flush(std::vector<LayoutSums> all, RecordShards& shards);

 private:
  std::shared_ptr<const Layout> layout_;
  DenseSums sums_;
  InputIndex origin_ = no_input;
};

void flush(std::vector<LayoutSums> all, RecordShards& shards);

// The sum of any number of indexed and text profiles, in the places that the record cache gives.
class ListSums {
 public:
  // `indexes` are those of the list's placements. Pseudo counts and uniformity bits do not fit the arrays,
  // and go straight to the shards.
  void add(const RecordList& list, const KnownRecords& known, std::span<const u32> indexes, u64 weight,
           InputIndex input, RecordShards& shards);
  void add(ListSums other, const Kernels& kernels);
  void flush(std::span<const Placement> functions, RecordShards& shards) &&;

 private:
  DenseSums sums_;
  std::vector<InputIndex> origins_;
};

// Adds the uniformity counters of a run of GPU code to the shards. The run's ordinary counts are not added.
void add_uniformity(const Run& run, u64 weight, InputIndex input, RecordShards& shards);

}  // namespace profuse::instr
