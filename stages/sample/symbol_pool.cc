#include "stages/sample/symbol_pool.h"

namespace profuse::sample {

const Symbol* SymbolPool::Shard::intern(u64 hash, const Symbol& symbol) {
  for (;; ++hash) {
    const Symbol*& pooled = symbols[hash];
    if (pooled == nullptr) {
      auto* block = static_cast<char*>(memory.allocate(sizeof(Symbol) + symbol.name.size(), alignof(Symbol)));
      char* name = block + sizeof(Symbol);
      return pooled = new (block)
                 Symbol{{name, symbol.name.copy(name, symbol.name.size())}, symbol.file, symbol.hash};
    }
    if (*pooled == symbol) return pooled;
  }
}

std::vector<const Symbol*> SymbolPool::intern(std::span<const Symbol> symbols) {
  std::vector<const Name*> files;
  if (std::ranges::any_of(symbols, [](const Symbol& symbol) { return !symbol.file.empty(); })) {
    has_files_ = true;
    std::vector<std::string_view> texts(symbols.size());
    std::ranges::transform(symbols, texts.begin(), &Symbol::file);
    files = files_.intern(texts);
  }
  std::vector<u64> hashes(symbols.size());
  std::ranges::transform(symbols, hashes.begin(), SymbolHash());
  std::vector<const Symbol*> pooled(symbols.size());
  shards_.add_groups(
      symbols.size(), [&](size_t i) { return hashes[i]; },
      [&](Shard& shard, std::span<const u32> members) {
        for (const u32 i : members) shard.symbols.prefetch(hashes[i]);
        for (const u32 i : members) {
          const std::string_view file = files.empty() ? std::string_view() : files[i]->text;
          pooled[i] = shard.intern(hashes[i], {symbols[i].name, file, symbols[i].hash});
        }
      });
  return pooled;
}

}  // namespace profuse::sample
