// The merge stage for instrumentation profiles.
#pragma once

#include "stages/instr/merge/layout_pool.h"
#include "stages/instr/merge/trace_sampler.h"
#include "stages/merge/shared_total.h"

namespace profuse::instr {

struct Merged {
  Provenance provenance;
  std::vector<std::vector<Record>> parts;  // as in Profile, but with every shape of each function
};

// What the threads share.
struct SharedSums {
  SharedSums(const Remapping& remapping, NamePool& names, const Kernels& job_kernels, u64 entry_room,
             WaitTimer waits)
      : kernels(&job_kernels),
        shards(remapping, names, waits),
        layouts(shards, job_kernels, waits),
        records(names, entry_room, waits) {}

  const Kernels* kernels;
  RecordShards shards;
  LayoutPool layouts;
  RecordCache records;
  SharedTotal<ListSums> listed;
  std::optional<TraceSampler> traces;  // if the sample can be drawn as the files come
};

// One thread's sums. They are a small part of the shared tables that index them, so they need no budget.
class LocalSums {
 public:
  explicit LocalSums(SharedSums& shared) : shared_(&shared), shards_(&shared.shards) {}

  void add(const RawFile& file, u64 weight, InputIndex input);
  void add(const RecordList& list, const KnownRecords& known, std::span<const u32> indexes, u64 weight,
           InputIndex input);

  // Adds the records of a partial merge, to which any remapping has already been applied.
  void add(const Provenance& inputs, std::vector<Record> records, u64 weight, InputIndex input);

  void flush();

  // Returns everything that was added. flush() must already have been called on each thread's sums.
  friend Merged shard_merge(std::span<LocalSums* const> all, SharedSums& shared);

 private:
  void add_provenance(const RawFile& file);
  void add_provenance(const RecordList& list, const KnownRecords& known);
  void add_trace(Trace trace, bool follows_weight);
  void draw_traces();

  SharedSums* shared_;
  RecordShards* shards_;
  ListSums listed_;
  Provenance provenance_;
};

Merged shard_merge(std::span<LocalSums* const> all, SharedSums& shared);

}  // namespace profuse::instr
