// The thread-local half of the merge stage for instrumentation profiles.
#pragma once

#include <memory>
#include <set>
#include <span>

#include <absl/container/flat_hash_map.h>

#include "stages/common/findings.h"
#include "stages/decode/instr_raw.h"
#include "stages/merge/instr_shards.h"

namespace profuse::instr {

// The sum of any number of runs of one layout. Adding a run looks nothing up but the values it saw.
class LayoutSums {
 public:
  LayoutSums(std::shared_ptr<const Layout> layout, size_t bitmap_size);

  void add(const Run& run, u64 weight, InputIndex input, const Kernels& kernels);
  void add(const LayoutSums& other, const Kernels& kernels);
  void flush(RecordShards& shards) const;

  [[nodiscard]] size_t memory() const;

 private:
  // A function's index and a site packed into one word, then a value.
  using ValueKey = std::pair<u64, u64>;

  std::shared_ptr<const Layout> layout_;
  std::vector<u64> slots_;
  std::vector<u8> bitmap_;
  absl::flat_hash_map<ValueKey, u64> values_;
  InputIndex origin_ = no_input;
};

// What the inputs say of the profile as a whole.
struct Provenance {
  void add(const Provenance& other);

  u64 flags = 0;
  u32 indexed_version = 0;  // the highest that an input asked for
  bool has_wide_hashes = false;
  bool has_narrow_hashes = false;
  HashEvidence unsure_hashes;  // of the files that have too few digests to tell alone
  std::set<std::string> binary_ids;
  std::set<std::string_view> vtable_names;
};

struct Merged {
  Provenance provenance;
  std::vector<std::vector<Record>> parts;  // as in Profile, but with every shape of each function
};

// One thread's sums. They take no lock until they are flushed into the shards: when they outgrow `budget`
// bytes, when their layout leaves the cache, or at the end.
class LocalSums {
 public:
  LocalSums(RecordShards& shards, const Kernels& kernels, u64 budget)
      : shards_(&shards), kernels_(&kernels), budget_(budget) {}

  void add(const RawFile& file, u64 weight, InputIndex input);

  // Empties `all` into their shards and takes the result out.
  friend Merged shard_merge(std::span<LocalSums* const> all, RecordShards& shards);

 private:
  void add_provenance(const RawFile& file);
  void make_room();

  RecordShards* shards_;
  const Kernels* kernels_;
  u64 budget_;
  u64 used_ = 0;
  absl::flat_hash_map<const Layout*, LayoutSums> sums_;
  Provenance provenance_;
};

Merged shard_merge(std::span<LocalSums* const> all, RecordShards& shards);

}  // namespace profuse::instr
