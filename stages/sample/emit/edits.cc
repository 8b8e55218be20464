#include "stages/sample/emit/edits.h"

#include "formats/sample/symbol_table.h"
#include "stages/common/parallel_sort.h"
#include "stages/sample/merge/tree.h"

namespace profuse::sample {

u64 rename_all(Profile& profile, SymbolPool& pool, const std::function<Symbol(const Symbol&)>& rename) {
  const SymbolTable table(profile, parallel_for);
  std::vector<Symbol> wanted;
  u64 changed = 0;
  for (const Symbol* symbol : table.symbols())
    changed += wanted.emplace_back(rename(*symbol)) != *symbol ? 1 : 0;
  if (changed == 0) return 0;
  const std::vector<const Symbol*> renamed = pool.intern(wanted);
  edit_each(profile, [&](Function& function) {
    for_each_symbol(function, [&](const Symbol*& symbol) { symbol = renamed[table.index_of(symbol)]; });
    return 0;
  });
  combine_functions(profile);
  return changed;
}

void combine_functions(Profile& profile) {
  sort_and_combine(
      profile.functions,
      [](const Function& function) { return std::tie(function.symbol, function.callers, function.checksum); },
      [](Function& sum, Function& other) { absorb(sum, std::move(other)); });
  edit_each(profile, [](Function& function) { return combine(function), 0; });
}

void put_in_order(Profile& profile, Encoding encoding) {
  const bool by_heat = !is_gcov(encoding);
  edit_each(profile, [&](Function& function) {
    for_each_body(function, [&](Body& body) {
      std::ranges::sort(body.counts, [&](const Count& a, const Count& b) {
        if (a.location != b.location || a.kind != b.kind) return a.key() < b.key();
        if (by_heat && a.kind == Kind::target && a.sum.value != b.sum.value) return a.sum.value > b.sum.value;
        return a.symbol != b.symbol && *a.symbol < *b.symbol;
      });
      std::ranges::sort(body.callees, {}, [](const Body& callee) {
        return std::tie(callee.call_site, *callee.symbol, callee.checksum);
      });
    });
    return 0;
  });
  parallel_sort(profile.functions, by_heat ? is_hotter : is_before_by_context);
}

}  // namespace profuse::sample
