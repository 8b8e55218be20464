#include "formats/sample/symbol_table.h"

#include <algorithm>

#include <absl/container/flat_hash_set.h>

namespace profuse::sample {

namespace {

void add_positions(CountList& counts, const Body& body) {
  for (const Count& count : body.counts) {
    if (count.kind == Kind::position) counts.add(count.sum.saturating());
  }
  for (const Body& callee : body.callees) {
    if ((callee.attributes & attribute::duplicated) == 0) add_positions(counts, callee);
  }
}

}  // namespace

SymbolTable::SymbolTable(const Profile& profile, ForEach for_each) {
  const auto found = map_batches(std::span(profile.functions), for_each, [](std::span<const Function> batch) {
    absl::flat_hash_set<const Symbol*> symbols;
    for (const Function& function : batch) {
      for_each_symbol(function, [&](const Symbol* symbol) { symbols.insert(symbol); });
    }
    return std::vector(symbols.begin(), symbols.end());
  });
  for (const auto& symbols : found) {
    for (const Symbol* symbol : symbols) indexes_.prefetch(symbol);
    for (const Symbol* symbol : symbols) {
      if (indexes_.try_emplace(symbol).second) symbols_.push_back(symbol);
    }
  }
  const TextOrder order{[&](u32 i) { return symbols_[i]->name; },
                        [&](u32 a, u32 b) { return *symbols_[a] < *symbols_[b]; }};
  rearrange(symbols_, sorted_by_text(symbols_.size(), order, for_each));
  for (u32 i = 0; i < symbols_.size(); ++i) indexes_[symbols_[i]] = i;
}

Summary summarise(const Profile& profile, ForEach for_each) {
  const auto lists = map_batches(std::span(profile.functions), for_each, [](std::span<const Function> batch) {
    CountList counts;
    for (const Function& function : batch) add_positions(counts, function);
    return counts;
  });
  CountList all;
  for (const CountList& counts : lists) all.add(counts);
  u64 largest_head = 0;
  for (const Function& function : profile.functions)
    largest_head = std::max(largest_head, function.head.saturating());
  const Cutoffs cutoffs = all.cutoffs();
  return {narrow(all.total()),
          all.largest(),
          largest_head,
          all.size(),
          profile.functions.size(),
          {cutoffs.begin(), cutoffs.end()}};
}

}  // namespace profuse::sample
