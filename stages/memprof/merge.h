// The merge stage for heap profiles.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "stages/memprof/normalise.h"
#include "stages/merge/shards.h"

namespace profuse::memprof {

using StackShards = Shards<absl::flat_hash_map<Stack, Sites>>;

// What the inputs say besides their stacks.
struct Extras {
  void add(const Extras& other, u64 weight = 1);

  DataAccess data{};
  Schema stored_schema = default_schema;  // of the indexed inputs, which the output keeps
  Schema written_schema{};                // of the YAML inputs
  u64 lost_contexts = 0;                  // whose stacks had no frame left
  u64 histograms = 0;
  std::set<std::string> build_ids{};  // of the programs
};

// One thread's sums.
class Sums {
 public:
  Sums(Modules& modules, StackShards& shards) : known(modules), shards_(&shards) {}

  void add(std::span<const Dump> dumps, std::span<const ResolvedContext> seen, u64 weight);
  // No merged profile holds histograms, so the function above only counts them.
  void add_histograms(std::span<const ResolvedContext> seen, u64 weight);
  // A profile that is already symbolised has no stack twice for long, and goes straight to the shards.
  void add(const Profile& profile, u64 weight);

  [[nodiscard]] size_t memory() const { return known.memory() + blocks_.capacity() * sizeof(Block); }
  void flush();

  StackCache known;
  Extras extras;

 private:
  // `used` are the known stacks that have a sum.
  void flush_allocations(std::span<const size_t> used);
  void flush_calls(std::span<const size_t> used);

  StackShards* shards_;
  std::vector<Block> blocks_;  // of each known stack
};

struct Merged {
  std::vector<std::pair<Stack, Sites>> stacks;  // each once, in order
  Extras extras;
};

Merged shard_merge(std::span<Sums* const> all, StackShards& shards);

}  // namespace profuse::memprof
