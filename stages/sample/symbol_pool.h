// Keeps one copy of each symbol of a sample profile for the length of a job.
#pragma once

#include <memory_resource>

#include "formats/sample/profile.h"
#include "stages/common/name_pool.h"

namespace profuse::sample {

struct SymbolHash {
  size_t operator()(const Symbol& symbol) const {
    return fast_hash(symbol.name) + symbol.hash + (symbol.file.empty() ? 0 : 3 * fast_hash(symbol.file));
  }
};

class SymbolPool {
 public:
  explicit SymbolPool(WaitTimer waits = {}) : files_(nullptr, waits), shards_(waits) {}

  // Returns the pooled copy of each symbol. Safe to call from any thread.
  std::vector<const Symbol*> intern(std::span<const Symbol> symbols);
  [[nodiscard]] bool has_files() const { return has_files_; }

 private:
  // A symbol's name lies just after it, so that one prefetch brings both.
  struct Shard {
    const Symbol* intern(u64 hash, const Symbol& symbol);

    absl::flat_hash_map<u64, const Symbol*> symbols;  // on a collision, a symbol takes the next free hash
    std::pmr::monotonic_buffer_resource memory;
  };

  NamePool files_;
  Striped<Shard> shards_;
  std::atomic<bool> has_files_ = false;
};

}  // namespace profuse::sample
