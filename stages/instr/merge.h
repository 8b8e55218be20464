// The thread-local half of the merge stage for instrumentation profiles.
#pragma once

#include "stages/instr/merge/dense.h"
#include "stages/instr/merge/provenance.h"

namespace profuse::instr {

struct Merged {
  Provenance provenance;
  std::vector<std::vector<Record>> parts;  // as in Profile, but with every shape of each function
};

// One thread's sums. They take no lock until they are flushed into the shards. The sums of raw profiles are
// kept for each layout, and are evicted one layout at a time: when a new one finds more than `budget` bytes
// in use, or when theirs leaves the cache.
class LocalSums {
 public:
  LocalSums(RecordShards& shards, NamePool& names, const Kernels& kernels, u64 budget, u64 entry_room)
      : shards_(&shards), kernels_(&kernels), budget_(budget), listed_(names, entry_room) {}

  RecordCache& record_cache() { return listed_.known; }

  void add(const RawFile& file, u64 weight, InputIndex input);
  void add(const RecordList& list, std::span<const u32> indexes, u64 weight, InputIndex input);

  // Those of a partial merge, which have been renamed already.
  void add(const Provenance& inputs, std::vector<Record> records, u64 weight, InputIndex input);

  // These cover the sums of indexed and text profiles.
  [[nodiscard]] size_t memory() const { return listed_.memory(); }
  void flush() { listed_.flush(*shards_); }

  // Empties the layouts' sums of `all` into the shards, and takes the result out. The rest must have been
  // flushed.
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
