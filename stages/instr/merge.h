// The thread-local half of the merge stage for instrumentation profiles.
#pragma once

#include "stages/instr/merge/dense.h"
#include "stages/instr/merge/provenance.h"

namespace profuse::instr {

struct Merged {
  Provenance provenance;
  std::vector<std::vector<Record>> parts;  // as in Profile, but with every shape of each function
};

// One thread's sums. Adding takes no lock until the sums are flushed into the shards. Raw profiles are summed
// for each layout. Whenever the thread meets a new layout, it flushes the sums of layouts that have left the
// cache, and flushes others until no more than `budget` bytes are in use.
class LocalSums {
 public:
  LocalSums(RecordShards& shards, NamePool& names, const Kernels& kernels, u64 budget, u64 entry_room)
      : shards_(&shards), kernels_(&kernels), budget_(budget), listed_(names, entry_room) {}

  RecordCache& record_cache() { return listed_.known; }

  void add(const RawFile& file, u64 weight, InputIndex input);
  void add(const RecordList& list, std::span<const u32> indexes, u64 weight, InputIndex input);

  // Adds the records of a partial merge, to which any remapping has already been applied.
  void add(const Provenance& inputs, std::vector<Record> records, u64 weight, InputIndex input);

  // memory() and flush() cover only the sums of indexed and text profiles.
  [[nodiscard]] size_t memory() const { return listed_.memory(); }
  void flush() { listed_.flush(*shards_); }

  // Flushes every thread's layout sums into the shards, and returns the shards' contents. flush() must
  // already have been called on each.
  friend Merged shard_merge(std::span<LocalSums* const> all, RecordShards& shards);

 private:
  void add_provenance(const RawFile& file);
  void add_provenance(const RecordList& list);
  void add_trace(Trace trace, bool follows_weight);
  void make_room();

  RecordShards* shards_;
  const Kernels* kernels_;
  u64 budget_;
  u64 used_ = 0;
  absl::flat_hash_map<const Layout*, LayoutSums> sums_;
  ListSums listed_;
  Provenance provenance_;
};

Merged shard_merge(std::span<LocalSums* const> all, RecordShards& shards);

}  // namespace profuse::instr
