#include "stages/sample/emit/edits.h"

#include "formats/sample/symbol_table.h"
#include "stages/common/parallel_sort.h"
#include "stages/sample/merge/tree.h"

namespace profuse::sample {
namespace {

// Gives the order of is_hotter.
std::vector<u32> hottest_first(std::span<const Function> functions) {
  std::vector<std::pair<u64, u32>> totals(functions.size());
  for (u32 i = 0; i < totals.size(); ++i) totals[i] = {functions[i].total.saturating(), i};
  parallel_sort(totals, std::greater<>());
  std::vector<u32> numbers(totals.size());
  std::ranges::transform(totals, numbers.begin(), &std::pair<u64, u32>::second);
  std::vector<std::span<u32>> ties;
  for_each_run(
      std::span(totals), [](const auto& a, const auto& b) { return a.first == b.first; },
      [&](auto run) {
        if (run.size() > 1)
          ties.push_back(std::span(numbers).subspan(run.data() - totals.data(), run.size()));
      });
  const TextOrder order = context_order(functions);
  parallel_for(ties.size(), [&](size_t i) { sort_by_text(ties[i], order, parallel_for); });
  return numbers;
}

}  // namespace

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
  rearrange(profile.functions, by_heat ? hottest_first(profile.functions)
                                       : sorted_by_text(profile.functions.size(),
                                                        context_order(profile.functions), parallel_for));
}

}  // namespace profuse::sample
