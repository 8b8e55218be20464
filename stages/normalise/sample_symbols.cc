#include "stages/normalise/sample_symbols.h"

#include <ranges>

namespace profuse::sample {
namespace {

std::string_view without_last_slashes(std::string_view path) {
  while (path.ends_with('/')) path.remove_suffix(1);
  return path;
}

std::string map_path(std::string_view path, const PathPrefixes& prefixes) {
  for (const auto& [from, to] : std::views::reverse(prefixes)) {
    if (path == from) return to;
    const std::string_view prefix = without_last_slashes(from);
    if (!path.starts_with(prefix) || !path.substr(prefix.size()).starts_with('/')) continue;
    const std::string_view rest = path.substr(prefix.size());
    return std::string(without_last_slashes(to)).append(rest.substr(to.empty() ? 1 : 0));
  }
  return std::string(path);
}

}  // namespace

Renaming::Renaming(PathPrefixes prefixes, const Remapping& remapping) : prefixes_(std::move(prefixes)) {
  for (const auto& [old_name, new_name] : remapping) names_[md5_hash(old_name)] = new_name;
}

Symbol Renaming::apply(Symbol symbol, std::string& path) const {
  symbol.file = path = map_path(symbol.file, prefixes_);
  const auto found = names_.find(symbol.is_hashed() ? symbol.hash : md5_hash(symbol.name));
  return found != names_.end() ? Symbol{found->second, symbol.file} : symbol;
}

std::span<const Symbol* const> SymbolResolver::resolve(std::span<const Symbol> spelt) {
  resolved_.assign(spelt.size(), nullptr);
  std::vector<size_t> unknown;
  for (size_t i = 0; i < spelt.size(); ++i) {
    constexpr size_t ahead = 8;
    if (i + ahead < spelt.size()) prefetch(spelt[i + ahead].name.data(), spelt[i + ahead].name.size());
    if (spelt[i] == Symbol{}) continue;
    if (const auto found = known_.find(spelt[i]); found != known_.end()) {
      resolved_[i] = found->second;
    } else {
      unknown.push_back(i);
    }
  }
  if (!unknown.empty()) learn(spelt, unknown);
  return resolved_;
}

void SymbolResolver::learn(std::span<const Symbol> spelt, std::span<const size_t> unknown) {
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
  for (size_t i = 0; i < unknown.size(); ++i) known_[*as_spelt[i]] = resolved_[unknown[i]] = renamed[i];
}

}  // namespace profuse::sample
