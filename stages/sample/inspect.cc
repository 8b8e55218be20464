#include "stages/sample/inspect.h"

#include "formats/sample/text.h"
#include "stages/sample/emit/edits.h"
#include "stages/sample/emit/identity.h"

namespace profuse::sample {
namespace {

void add_positions(FunctionDigest& digest, const Body& body, u64 path, const InspectOptions& options) {
  for (const Count& count : body.counts) {
    if (count.kind == Kind::position)
      digest.add(absl::HashOf(path, count.location), count.sum.saturating(), options);
  }
  for (const Body& callee : body.callees) {
    add_positions(digest, callee,
                  absl::HashOf(path, callee.call_site, callee.checksum, text::spell(*callee.symbol)),
                  options);
  }
}

}  // namespace

Inspection inspect(Merged merged, const InspectOptions& options, SymbolPool& pool, Diagnostics& diagnostics) {
  Profile profile{std::move(merged.functions), merged.extras.traits};
  name_hashed_symbols(profile, pool);
  finalise_checksums(profile, diagnostics);
  put_in_order(profile, Encoding::text);
  Inspection inspection{"samples"};
  u64 entries = 0;
  for (const Function& function : profile.functions) {
    FunctionDigest& digest = inspection.functions.emplace_back(FunctionDigest{text::spell_context(function)});
    digest.version = function.checksum;
    add_positions(digest, function, function.checksum, options);
    if (options.details(digest.name)) {
      if (!function.symbol->file.empty()) digest.detail = fmt::format("# in {}\n", function.symbol->file);
      text::write_function(digest.detail, function, profile.traits);
    }
    add_to(entries, function.head.saturating());
  }
  inspection.totals = {{"Head counts", entries}};
  if (!merged.extras.symbol_list.empty())
    inspection.totals.emplace_back("Listed symbols", merged.extras.symbol_list.size());
  return inspection;
}

}  // namespace profuse::sample
