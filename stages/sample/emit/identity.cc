#include "stages/sample/emit/identity.h"

#include "formats/sample/symbol_table.h"
#include "formats/sample/text.h"
#include "stages/sample/emit/edits.h"
#include "stages/sample/merge/tree.h"

namespace profuse::diag {
constexpr Diagnostic checksum_mismatch{
    "checksum-mismatch",
    "the profiles come from different builds; the larger total is kept, so in a "
    "rolling merge an old "
    "build can keep winning",
    Topic::conflict};
}  // namespace profuse::diag

namespace profuse::sample {
namespace {

// Keeps the winning checksum of each function, and returns whether any items now share a key and must be
// added up. The items must be sorted by their keys, which end in the checksum.
template <class Item, class Same>
bool choose_checksums(std::vector<Item>& items, const Same& is_same_function, Diagnostics& diagnostics) {
  std::vector<Item> kept;
  bool has_changed = false;
  if (std::ranges::adjacent_find(items, is_same_function) == items.end()) return false;
  for_each_run(std::span(items), is_same_function, [&](std::span<Item> versions) {
    const auto rank = [](const Item& item) {
      return std::tuple(item.checksum != 0, item.total.saturating(), ~item.checksum);
    };
    const u64 winner = std::ranges::max_element(versions, {}, rank)->checksum;
    for (Item& version : versions) {
      if (version.checksum != 0 && version.checksum != winner) {
        diagnostics.warn(
            Message(diag::checksum_mismatch,
                    "{}: Function hash mismatch: the samples with checksum {} are dropped for those with {}",
                    text::spell(*version.symbol), version.checksum, winner));
        continue;
      }
      has_changed |= std::exchange(version.checksum, winner) != winner;
      kept.push_back(std::move(version));
    }
  });
  items = std::move(kept);
  return has_changed;
}

}  // namespace

void name_hashed_symbols(Profile& profile, SymbolPool& pool) {
  if ((profile.traits & trait::hashed_names) == 0) return;
  absl::flat_hash_map<u64, std::string_view> names;
  const SymbolTable table(profile, parallel_for);
  for (const Symbol* symbol : table.symbols()) {
    if (!symbol->is_hashed()) names.emplace(md5_hash(symbol->name), symbol->name);
  }
  rename_all(profile, pool, [&](const Symbol& symbol) {
    const auto found = symbol.is_hashed() ? names.find(symbol.hash) : names.end();
    return found != names.end() ? Symbol{found->second} : symbol;
  });
}

void finalise_checksums(Profile& profile, Diagnostics& diagnostics) {
  if ((profile.traits & trait::probes) == 0) return;
  combine_functions(profile);
  const auto is_same_function = [](const Function& a, const Function& b) {
    return a.symbol == b.symbol && a.callers == b.callers;
  };
  if (choose_checksums(profile.functions, is_same_function, diagnostics)) combine_functions(profile);
  edit_each(profile, [&](Function& function) {
    for_each_body(function, [&](Body& body) {
      const auto is_same_callee = [](const Body& a, const Body& b) {
        return a.symbol == b.symbol && a.call_site == b.call_site;
      };
      if (choose_checksums(body.callees, is_same_callee, diagnostics)) combine(body);
      body.ordered_callees = static_cast<u32>(body.callees.size());
    });
    return 0;
  });
}

}  // namespace profuse::sample
