// Keeps one copy of each symbol of a sample profile for the length of a job.
#pragma once

#include <absl/container/node_hash_set.h>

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
  explicit SymbolPool(WaitTimer waits = {}) : texts_(nullptr, waits), shards_(waits) {}

  // Returns the pooled copy of each symbol. Safe to call from any thread.
  std::vector<const Symbol*> intern(std::span<const Symbol> symbols);
  [[nodiscard]] bool has_files() const { return has_files_; }

 private:
  NamePool texts_;
  Striped<absl::node_hash_set<Symbol, SymbolHash>> shards_;
  std::atomic<bool> has_files_ = false;
};

}  // namespace profuse::sample
