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
  u64 lost_contexts = 0;                  // contexts dropped because no frame could be symbolised
  u64 histograms = 0;
  std::set<std::string> build_ids{};  // of the programs
};

// One thread's sums.
class Sums {
 public:
  Sums(Modules& modules, StackShards& shards) : known(modules), shards_(&shards) {}

  void add(std::span<const Dump> dumps, std::span<const ResolvedContext> seen, u64 weight);
  // Sums the access histograms, for inspection. No merged profile holds them, so add() only counts them.
  void add_histograms(std::span<const ResolvedContext> seen, u64 weight);
  // Adds a profile that is already symbolised. It seldom repeats a stack, so it bypasses the stack cache and
  // goes straight to the shards.
  void add(const Profile& profile, u64 weight);

  [[nodiscard]] size_t memory() const { return known.memory() + blocks_.capacity() * sizeof(Block); }
  void flush();

  StackCache known;
  Extras extras;

 private:
  // `used` are the indexes of the cached stacks that have a sum.
  void flush_allocations(std::span<const size_t> used);
  void flush_calls(std::span<const size_t> used);

  StackShards* shards_;
  std::vector<Block> blocks_;  // for each stack in the stack cache
};

struct Merged {
  std::vector<std::pair<Stack, Sites>> stacks;  // each once, in order
  Extras extras;
};

Merged shard_merge(std::span<Sums* const> all, StackShards& shards);

}  // namespace profuse::memprof
