// Turns the chunks of a names section into pooled names.
//
// A chunk comes from one object file, so binaries that link the same library have the same chunks, to the
// byte. Those that turn up twice are cached, and are then neither inflated nor looked up again.
#pragma once

#include "formats/common/limits.h"
#include "formats/common/name_section.h"
#include "stages/common/name_pool.h"

namespace profuse::instr {

using HashedName = std::pair<u64, const Name*>;

// Safe to use from any thread.
class ChunkReader {
 public:
  ChunkReader(NamePool& pool, const Limits& limits, u64 cache_budget, WaitTimer waits = {})
      : pool_(&pool), limits_(&limits), budget_(cache_budget), cache_(waits) {}

  // Returns the names in order, in several lists.
  std::vector<std::vector<HashedName>> read(std::span<const NameChunk> chunks, NamePool::Novelty& novelty);

  // For when no thread reads any more.
  void clear();

 private:
  struct Cached {
    std::string bytes;
    std::vector<HashedName> names;
  };
  // By the hash of the bytes. It is null for a chunk that has been seen once.
  using Shard = absl::flat_hash_map<u64, std::unique_ptr<const Cached>>;

  std::vector<HashedName> read_batch(std::span<const NameChunk> chunks, NamePool::Novelty& novelty);
  void keep(const NameChunk& chunk, std::span<const HashedName> names);

  NamePool* pool_;
  const Limits* limits_;
  u64 budget_;
  std::atomic<u64> used_ = 0;
  std::atomic<u64> new_text_ = 0;
  Striped<Shard> cache_;
};

}  // namespace profuse::instr
