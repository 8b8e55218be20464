// Maps the symbols in a file to pooled symbols, applying any renaming.
#pragma once

#include <string>

#include <absl/container/flat_hash_map.h>

#include "stages/common/remapping.h"
#include "stages/sample/symbol_pool.h"

namespace profuse::sample {

// Pairs of OLD and NEW prefix. A prefix matches whole components of a path, and the last that matches is
// used.
using PathPrefixes = std::vector<std::pair<std::string, std::string>>;

class Renaming {
 public:
  Renaming(PathPrefixes prefixes, const Remapping& remapping);

  [[nodiscard]] bool is_set() const { return !prefixes_.empty() || !names_.empty(); }
  // The result may point into `path`.
  [[nodiscard]] Symbol apply(Symbol symbol, std::string& path) const;

 private:
  PathPrefixes prefixes_;
  absl::flat_hash_map<u64, std::string> names_;  // by the old name's hash, which may be all that a file has
};

// A per-thread cache in front of the pool, which is asked only about symbols that the thread has not seen.
class SymbolResolver {
 public:
  SymbolResolver(SymbolPool& pool, const Renaming& renaming) : pool_(&pool), renaming_(&renaming) {}

  // Returns the pooled symbol for each of `spelt`, or null for the empty symbol. The result is valid until
  // the next call.
  std::span<const Symbol* const> resolve(std::span<const Symbol> spelt);

  [[nodiscard]] size_t memory() const { return known_.capacity() * sizeof(*known_.begin()); }
  void forget() { decltype(known_)().swap(known_); }

 private:
  struct Known {
    Symbol spelt;  // its text is the pool's
    const Symbol* resolved = nullptr;
  };

  void look_up(std::span<const Symbol> spelt, size_t first, std::vector<size_t>& unknown);
  void learn(std::span<const Symbol> spelt, std::span<const size_t> unknown);

  SymbolPool* pool_;
  const Renaming* renaming_;
  absl::flat_hash_map<u64, Known> known_;  // by SymbolHash; a collision only costs asking the pool again
  std::vector<const Symbol*> resolved_;
};

}  // namespace profuse::sample
