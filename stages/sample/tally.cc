#include "stages/sample/tally.h"

#include "stages/sample/symbol_pool.h"

namespace profuse::sample {
namespace {

// A body, with the calls that lead to it. Locations are added to the key, which is a hash already.
struct Scope {
  [[nodiscard]] Scope callee(Location call_site, const Symbol& symbol, u64 checksum, Tally& tally) const {
    return {absl::HashOf(key + call_site, SymbolHash()(symbol) + checksum),
            is_wanted || (symbol.is_hashed() ? tally.wants(symbol.hash) : tally.wants(symbol.name))};
  }
  [[nodiscard]] Scope called_from(const Symbol& caller, Location call_site) const {
    return {absl::HashOf(key + call_site, SymbolHash()(caller))};
  }

  u64 key = 0;
  bool is_wanted = false;
};

// Returns the index of the record after the body.
size_t tally_records(const Records& file, std::span<const Symbol* const> symbols, size_t body, Scope caller,
                     Tally& tally) {
  const BodyHeader& header = file.headers[file.records[body].index];
  for (const auto& [symbol, call_site] : std::span(file.callers).subspan(header.first_caller, header.callers))
    caller = caller.called_from(*symbols[symbol], call_site);
  const Scope scope =
      caller.callee(file.records[body].location, *symbols[header.symbol], header.checksum, tally);
  for (size_t i = body + 1; i < header.end;) {
    const Record& record = file.records[i];
    if (record.kind == Kind::position) tally.add(scope.key + record.location, record.count, scope.is_wanted);
    i = record.kind == Kind::body ? tally_records(file, symbols, i, scope, tally) : i + 1;
  }
  return header.end;
}

void tally_body(const Body& body, Scope caller, Tally& tally) {
  const Scope scope = caller.callee(body.call_site, *body.symbol, body.checksum, tally);
  for (const Count& count : body.counts) {
    if (count.kind == Kind::position)
      tally.add(scope.key + count.location, count.sum.saturating(), scope.is_wanted);
  }
  for (const Body& callee : body.callees) tally_body(callee, scope, tally);
}

}  // namespace

void tally(const Records& records, std::span<const Symbol* const> symbols, Tally& tally) {
  for (size_t i = 0; i < records.records.size();) i = tally_records(records, symbols, i, {}, tally);
}

void tally(std::span<const Function> functions, Tally& tally) {
  for (const Function& function : functions) {
    Scope context;
    for (const Caller& caller : function.callers)
      context = context.called_from(*caller.symbol, caller.call_site);
    tally_body(function, context, tally);
  }
}

}  // namespace profuse::sample
