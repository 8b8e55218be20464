#include "stages/sample/normalise/symbols.h"

namespace profuse::sample {
namespace {

constexpr size_t symbols_in_a_batch = 32;

}  // namespace

Renaming::Renaming(PathPrefixes prefixes, const Remapping& remapping) : prefixes_(std::move(prefixes)) {
  for (const auto& [old_name, new_name] : remapping) names_[md5_hash(old_name)] = new_name;
}

Symbol Renaming::apply(Symbol symbol, std::string& path) const {
  symbol.file = path = map_path(symbol.file, prefixes_);
  const auto found = names_.find(symbol.name_hash());
  return found != names_.end() ? Symbol{found->second, symbol.file} : symbol;
}

// New symbols are learnt a stretch at a time, so that their later mentions in the same file are known.
void SymbolResolver::resolve(std::span<const Symbol> spelt, std::vector<const Symbol*>& resolved) {
  constexpr size_t symbols_in_a_stretch = 128 * symbols_in_a_batch;
  resolved.assign(spelt.size(), nullptr);
  const auto resolve_stretch = [&](size_t start, size_t end) {
    std::unique_lock lock = waits_.lock(mutex_);
    const AppendTable<Known> known = known_;
    lock.unlock();
    for (size_t first = start; first < end; first += symbols_in_a_batch)
      look_up(known, spelt, first, resolved);
    std::vector<size_t> unknown;
    for (size_t i = start; i < end; ++i) {
      if (resolved[i] == nullptr && spelt[i] != Symbol{}) unknown.push_back(i);
    }
    if (!unknown.empty()) learn(spelt, unknown, resolved);
  };
  constexpr size_t symbols_in_a_task = 16 * symbols_in_a_stretch;
  parallel_for_batches(spelt.size(), symbols_in_a_task, [&](size_t first, size_t last) {
    for (; first < last; first += symbols_in_a_stretch)
      resolve_stretch(first, std::min(last, first + symbols_in_a_stretch));
  });
}

// A look-up costs four cache misses, so each step is done for a whole batch at once, with prefetching.
void SymbolResolver::look_up(const AppendTable<Known>& known, std::span<const Symbol> spelt, size_t first,
                             std::span<const Symbol*> resolved) {
  const size_t count = std::min(symbols_in_a_batch, spelt.size() - first);
  const std::span<const Symbol> batch = spelt.subspan(first, count);
  const std::span<const Symbol> later = spelt.subspan(first + count);
  std::array<u64, symbols_in_a_batch> hashes{};
  for (size_t i = 0; i < count; ++i) {
    if (i < later.size()) prefetch(later[i].name.data(), later[i].name.size());
    known.prefetch(hashes[i] = SymbolHash()(batch[i]));
  }
  std::array<const Known*, symbols_in_a_batch> candidates{};
  for (size_t i = 0; i < count; ++i) {
    if (const std::optional<u32> found = known.find(hashes[i], [](const Known& /*any*/) { return true; }))
      prefetch(candidates[i] = &known[*found], sizeof(Known));
  }
  for (size_t i = 0; i < count; ++i) {
    if (candidates[i] != nullptr) prefetch(candidates[i]->spelt, sizeof(Symbol) + batch[i].name.size());
  }
  // If two symbols share a hash, the second is only slower.
  for (size_t i = 0; i < count; ++i) {
    if (candidates[i] != nullptr && *candidates[i]->spelt == batch[i])
      resolved[first + i] = candidates[i]->resolved;
  }
}

void SymbolResolver::learn(std::span<const Symbol> spelt, std::span<const size_t> unknown,
                           std::span<const Symbol*> resolved) {
  std::vector<Symbol> symbols;
  symbols.reserve(unknown.size());
  for (const size_t i : unknown) symbols.push_back(spelt[i]);
  const std::vector<const Symbol*> as_spelt = pool_->intern(symbols);
  std::vector<const Symbol*> renamed = as_spelt;
  if (renaming_->is_set()) {
    std::vector<std::string> paths(symbols.size());
    for (size_t i = 0; i < symbols.size(); ++i) symbols[i] = renaming_->apply(symbols[i], paths[i]);
    renamed = pool_->intern(symbols);
  }
  std::vector<u64> hashes(unknown.size());
  for (size_t i = 0; i < unknown.size(); ++i) {
    resolved[unknown[i]] = renamed[i];
    hashes[i] = SymbolHash()(spelt[unknown[i]]);
  }
  const std::unique_lock lock = waits_.lock(mutex_);
  for (size_t i = 0; i < unknown.size(); ++i) {
    if (i + 8 < unknown.size()) known_.prefetch(hashes[i + 8]);
    if (!known_.find(hashes[i], [](const Known& /*any*/) { return true; }))
      known_.add({as_spelt[i], renamed[i]}, hashes[i]);
  }
}

}  // namespace profuse::sample
