#include "stages/sample/inspect.h"

#include "formats/sample/text.h"
#include "stages/sample/emit/edits.h"
#include "stages/sample/emit/identity.h"
#include "stages/sample/normalise/discriminators.h"
#include "stages/sample/summary.h"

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

Summary Description::summary() const {
  return outline.summary ? *outline.summary : summary_of(profile, folds_contexts_in_summary);
}

Description describe(Merged merged, binary::Outline outline, const EmitOptions& options,
                     const std::shared_ptr<SymbolPool>& pool, Diagnostics& diagnostics) {
  Profile profile{
      std::move(merged.functions), merged.extras.traits, {}, std::move(merged.extras.symbol_list)};
  keep_discriminator_bits(profile, options.discriminator_bits);
  name_hashed_symbols(profile, *pool);
  finalise_checksums(profile, diagnostics);
  edit_each(profile, [](Function& function) {
    function.head = {function.head.saturating()};
    for_each_body(function, [](Body& body) {
      body.total = {body.total.saturating()};
      for (Count& count : body.counts) count.sum = {count.sum.saturating()};
    });
    return 0;
  });
  put_in_order(profile, Encoding::text);
  return {std::move(profile), std::move(outline), options.folds_contexts_in_summary, pool};
}

Inspection digest(const Profile& profile, const InspectOptions& options) {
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
  if (!profile.symbol_list.empty())
    inspection.totals.emplace_back("Listed symbols", profile.symbol_list.size());
  return inspection;
}

}  // namespace profuse::sample
