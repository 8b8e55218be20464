#include "stages/sample/symbol_pool.h"

namespace profuse::sample {

std::vector<const Symbol*> SymbolPool::intern(std::span<const Symbol> symbols) {
  std::vector<std::string_view> texts;
  texts.reserve(2 * symbols.size());
  for (const Symbol& symbol : symbols) texts.insert(texts.end(), {symbol.name, symbol.file});
  const std::vector<const Name*> kept = texts_.intern(texts);
  std::vector<const Symbol*> pooled(symbols.size());
  shards_.add_batch(
      symbols.size(), [&](size_t i) { return kept[2 * i]->hash + symbols[i].hash; },
      [&](auto& shard, size_t i) {
        Symbol symbol = symbols[i];
        symbol.name = kept[2 * i]->text;
        symbol.file = kept[2 * i + 1]->text;
        pooled[i] = &*shard.insert(symbol).first;
      });
  return pooled;
}

}  // namespace profuse::sample
