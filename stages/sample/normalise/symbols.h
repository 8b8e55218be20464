// Maps the symbols in a file to pooled symbols, applying any renaming.
#pragma once

#include <string>

#include <absl/container/flat_hash_map.h>

#include "formats/common/append_table.h"
#include "stages/common/path_prefixes.h"
#include "stages/common/remapping.h"
#include "stages/sample/symbol_pool.h"

namespace profuse::sample {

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

// A cache in front of the pool, which takes no lock for a symbol that some file has had. Safe to use from any
// thread.
class SymbolResolver {
 public:
  SymbolResolver(SymbolPool& pool, const Renaming& renaming, WaitTimer waits = {})
      : pool_(&pool), renaming_(&renaming), waits_(waits) {}

  // Sets the pooled symbol for each of `spelt`, or null for the empty symbol.
  void resolve(std::span<const Symbol> spelt, std::vector<const Symbol*>& resolved);
  void clear() { known_ = {}; }

 private:
  struct Known {
    const Symbol* spelt = nullptr;
    const Symbol* resolved = nullptr;
  };

  static void look_up(const AppendTable<Known>& known, std::span<const Symbol> spelt, size_t first,
                      std::span<const Symbol*> resolved);
  void learn(std::span<const Symbol> spelt, std::span<const size_t> unknown,
             std::span<const Symbol*> resolved);

  SymbolPool* pool_;
  const Renaming* renaming_;
  WaitTimer waits_;
  std::mutex mutex_;
  AppendTable<Known> known_;  // by SymbolHash
};

}  // namespace profuse::sample
