// From the symbols that a file spells to the pooled ones that they stand for.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>

#include "stages/common/symbol_pool.h"

namespace profuse::sample {

struct Renaming {
  // OLD and NEW. A prefix matches whole components of a path, and the last that matches is used.
  std::vector<std::pair<std::string, std::string>> path_prefixes;
};

// For one thread, which asks the pool only about a symbol that it has not met.
class SymbolResolver {
 public:
  SymbolResolver(SymbolPool& pool, const Renaming& renaming) : pool_(&pool), renaming_(&renaming) {}

  // The empty symbol gives null. The result is valid until the next call.
  std::span<const Symbol* const> resolve(std::span<const Symbol> spelt);

  [[nodiscard]] size_t memory() const { return known_.capacity() * sizeof(*known_.begin()); }
  void forget() { decltype(known_)().swap(known_); }

 private:
  void learn(std::span<const Symbol> spelt, std::span<const size_t> unknown);

  SymbolPool* pool_;
  const Renaming* renaming_;
  absl::flat_hash_map<Symbol, const Symbol*, SymbolHash> known_;  // the keys' text is the pool's
  std::vector<const Symbol*> resolved_;
};

}  // namespace profuse::sample
