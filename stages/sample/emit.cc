#include "stages/sample/emit.h"

#include <cmath>

#include <fmt/ranges.h>

#include "formats/common/text.h"
#include "formats/sample/gcov.h"
#include "formats/sample/text.h"
#include "stages/sample/emit/edits.h"
#include "stages/sample/emit/fit.h"
#include "stages/sample/emit/identity.h"
#include "stages/sample/normalise/discriminators.h"
#include "stages/sample/summary.h"

namespace profuse::diag {
constexpr Diagnostic autofdo_versions_differ{
    "autofdo-versions-differ",
    "choose the output's with --gcov-version: 1 for GCC 5 to 11, 2 for GCC 12 to 15, 3 for GCC 16; for "
    "clang, pass --extbinary or --text",
    Topic::conflict};
constexpr Diagnostic discriminators_folded{"discriminators-folded"};
constexpr Diagnostic cold_functions_dropped{"cold-functions-dropped", "", Topic::loss};
constexpr Diagnostic over_size_limit{"over-size-limit", "raise --output-size-limit"};
constexpr Diagnostic discriminators_scaled{"discriminators-scaled"};
constexpr Diagnostic mixed_discriminators{"mixed-discriminators", "", Topic::conflict};
}  // namespace profuse::diag

namespace profuse::sample {
namespace {

bool needs_extbinary(const Extras& extras, const EmitOptions& options) {
  const binary::Layout& layout = options.layout;
  return (extras.traits & ~trait::unique_suffixes) != 0 || !extras.symbol_list.empty() ||
         !options.extra_symbols.empty() || layout.hashes_names || layout.compresses || layout.is_partial ||
         layout.is_split;
}

std::optional<Encoding> choose_encoding(const Extras& extras, const EmitOptions& options,
                                        Diagnostics& diagnostics) {
  if (options.is_encoding_default && !needs_extbinary(extras, options) && options.is_for_llvm_before_14())
    return Encoding::raw_binary;
  if (options.encoding) return options.encoding;
  if (extras.encodings.empty() || !is_gcov(extras.encodings.begin()->first)) return Encoding::extbinary;
  if (extras.encodings.size() == 1) return extras.encodings.begin()->first;
  const auto [a, b] = first_conflict(extras.encodings);
  diagnostics.conflict(Message(diag::autofdo_versions_differ,
                               "the inputs' versions differ: the first is {}, but the second is {}",
                               name_of(a->first), name_of(b->first)),
                       a->second, b->second);
  return std::nullopt;
}

void check_layout_applies(const binary::Layout& layout, Encoding encoding, Diagnostics& diagnostics) {
  if (encoding == Encoding::extbinary) return;
  for (const auto& [is_ignored, option] :
       {std::pair{layout.hashes_names, "--use-md5"},
        {layout.compresses, "--compress-all-sections"},
        {layout.is_partial, "--gen-partial-profile"},
        {layout.is_split && encoding != Encoding::text, "--split-layout"}}) {
    if (is_ignored)
      diagnostics.warn(Message(diag::option_ignored, "{} is for extbinary; {} is written as usual", option,
                               name_of(encoding))
                           .in_part(option));
  }
}

void fold_discriminators(Profile& profile, Diagnostics& diagnostics) {
  const u64 moved =
      edit_each(profile, [](Function& function) { return fold(function) + fold(function.callers); });
  if (moved == 0) return;
  combine_functions(profile);
  diagnostics.note(
      Message(diag::discriminators_folded, "folding discriminators changed {}", plural(moved, "location")));
}

void apply_filter(Profile& profile, const NameFilter& filter, Diagnostics& diagnostics) {
  if (!filter.is_set()) return;
  const u64 dropped = std::erase_if(profile.functions, [&](const Function& function) {
    return !filter.keeps(text::spell_context(function), function.symbol->hash);
  });
  report_filtered(dropped, !profile.functions.empty(), diagnostics);
}

void drop_small_functions(Profile& profile, const EmitOptions& options, Diagnostics& diagnostics) {
  u64 least = options.min_total;
  if (options.min_share) {
    constexpr u128 lowest_threshold = 10;
    u128 all = 0;
    for (const Function& function : profile.functions) all += function.total.saturating();
    const auto threshold = static_cast<u128>(static_cast<double>(all) * *options.min_share);
    least = std::max(least, narrow(std::max(threshold, lowest_threshold) + 1));
  }
  const u64 dropped = std::erase_if(
      profile.functions, [&](const Function& function) { return function.total.saturating() < least; });
  if (dropped > 0)
    diagnostics.note(Message(diag::cold_functions_dropped, "dropped {} with a total below {}",
                             plural(dropped, "function"), least));
  if (profile.functions.size() <= options.max_functions) return;
  diagnostics.note(Message(diag::cold_functions_dropped, "kept the hottest {} of {}", options.max_functions,
                           plural(profile.functions.size(), "function")));
  std::ranges::sort(profile.functions, is_hotter);
  profile.functions.resize(options.max_functions);
}

// Decides which functions are written as flat. One that gained inlined callees from another input loses its
// mark.
void mark_flat_functions(Profile& profile, Encoding encoding, const EmitOptions& options,
                         Diagnostics& diagnostics) {
  const bool can_mark = encoding == Encoding::text || encoding == Encoding::extbinary;
  u64 dropped = 0;
  for (Function& function : profile.functions) {
    const bool is_marked = function.is_flat && options.keeps_flat_marks;
    dropped += is_marked && !can_mark ? 1 : 0;
    function.is_flat = can_mark && (is_marked || options.layout.is_split) && function.callees.empty();
  }
  if (dropped > 0) {
    diagnostics.detail(Message(diag::not_in_output_format, "{} holds no !Flat marks: dropped {}",
                               name_of(encoding), dropped));
  }
}

// Turns every sum into the value to write.
void finalise_overflow(Profile& profile, Encoding encoding, bool wraps, Diagnostics& diagnostics) {
  const u64 largest = is_gcov(encoding) ? gcov::largest_count : saturated;
  edit_each(profile, [&](Function& function) {
    bool has_overflowed = false;
    const auto finalise_sum = [&](Sum& sum) {
      if (!sum.has_wrapped && sum.value <= largest) return;
      has_overflowed = true;
      sum = {wraps ? sum.value : largest};
    };
    finalise_sum(function.head);
    for_each_body(function, [&](Body& body) {
      if (!is_gcov(encoding)) finalise_sum(body.total);
      body.total = {body.total.saturating()};
      for (Count& count : body.counts) finalise_sum(count.sum);
    });
    if (!has_overflowed) return 0;
    // Scripts that call llvm-profdata look for these words, some with the capital and some without.
    diagnostics.warn_once(Message(diag::counter_overflow,
                                  "{}: counter overflow: the count {}; the largest that {} reads is 2^{}-1",
                                  text::spell_context(function), wraps ? "wraps modulo 2^64" : "saturates",
                                  is_gcov(encoding) ? "GCC" : "LLVM", std::bit_width(largest))
                              .about(text::spell_context(function)));
    return 0;
  });
}

Pieces write(const Profile& profile, Encoding encoding, const EmitOptions& options) {
  if (is_gcov(encoding)) return gcov::write(profile, encoding, parallel_for);
  if (encoding == Encoding::text) return text::write(profile, parallel_for);
  const Summary summary = summary_of(profile, options.folds_contexts_in_summary);
  if (encoding == Encoding::raw_binary) return binary::write_raw(profile, summary, parallel_for);
  binary::Layout layout = options.layout;
  layout.omits_empty_contexts = options.is_for_llvm_before_14 && options.is_for_llvm_before_14();
  layout.hashes_names |= (profile.traits & trait::hashed_names) != 0;
  return binary::write_extended(profile, summary, layout, parallel_for);
}

// Drops the coldest functions until the output fits. Hot functions are the large ones, so each round keeps
// only the square of the share that would fit. That is llvm-profdata's rule, and it may drop more than
// needed.
Pieces write_within_limit(Profile& profile, Encoding encoding, const EmitOptions& options,
                          Diagnostics& diagnostics) {
  std::vector<Function>& functions = profile.functions;
  const size_t before = functions.size();
  Pieces bytes = write(profile, encoding, options);
  while (options.size_limit != 0 && total_size(bytes) > options.size_limit) {
    const double share = static_cast<double>(options.size_limit) / static_cast<double>(total_size(bytes));
    const auto fitting =
        static_cast<size_t>(std::round(static_cast<double>(functions.size()) * share * share));
    if (fitting == 0 || functions.size() == 1) {
      throw Error(diag::over_size_limit,
                  "no function is left at a limit of {} bytes: with {}, the output has {}",
                  options.size_limit, plural(functions.size(), "function"), total_size(bytes));
    }
    if (is_gcov(encoding)) std::ranges::sort(functions, is_hotter);
    functions.resize(std::min(fitting, functions.size() - 1));
    if (is_gcov(encoding)) put_in_order(profile, encoding);
    bytes = write(profile, encoding, options);
  }
  if (functions.size() < before) {
    diagnostics.note(Message(diag::cold_functions_dropped, "kept the hottest {} of {}, to fit in {} bytes",
                             functions.size(), plural(before, "function"), options.size_limit));
  }
  return bytes;
}

}  // namespace

Profile finalise(Merged merged, Encoding encoding, const EmitOptions& options, SymbolPool& pool,
                 Diagnostics& diagnostics) {
  Extras& extras = merged.extras;
  Profile profile{std::move(merged.functions), extras.traits, extras.working_set()};
  if (options.keeps_symbol_lists) profile.symbol_list = std::move(extras.symbol_list);
  profile.symbol_list.insert(options.extra_symbols.begin(), options.extra_symbols.end());
  if (extras.scaled_locations > 0) {
    diagnostics.note(Message(diag::discriminators_scaled, "scaling discriminators changed {} in the inputs",
                             plural(extras.scaled_locations, "location")));
  }
  if ((extras.traits & trait::flow_sensitive) != 0 && extras.has_plain_discriminators) {
    diagnostics.warn(Message(
        diag::mixed_discriminators,
        "only some of the inputs have flow-sensitive discriminators, so their locations do not all match"));
  }

  keep_discriminator_bits(profile, options.discriminator_bits);
  if (options.fold.value_or(encoding == Encoding::gcov_3)) fold_discriminators(profile, diagnostics);
  if (encoding != Encoding::gcov_3) drop_files_and_timestamps(profile, encoding, pool, diagnostics);
  name_hashed_symbols(profile, pool);
  finalise_checksums(profile, diagnostics);
  if (options.cold_contexts.is_set()) {
    const Summary summary = summary_of(profile, options.folds_contexts_in_summary);
    reduce_cold_contexts(profile, options.cold_contexts, options.thresholds.cold(summary.cutoffs),
                         diagnostics);
    finalise_checksums(profile, diagnostics);
  }
  if (renest(profile, options.nesting, options.keeps_base_profiles)) finalise_checksums(profile, diagnostics);
  apply_filter(profile, options.filter, diagnostics);
  drop_small_functions(profile, options, diagnostics);
  fit_to(encoding, profile, options.keeps_vtables, diagnostics);
  mark_flat_functions(profile, encoding, options, diagnostics);
  finalise_overflow(profile, encoding, options.wrap_counts, diagnostics);
  put_in_order(profile, encoding);
  return profile;
}

Artefact emit(Merged merged, const EmitOptions& options, SymbolPool& pool, Diagnostics& diagnostics) {
  const std::optional<Encoding> encoding = choose_encoding(merged.extras, options, diagnostics);
  if (!encoding) return {};
  check_layout_applies(options.layout, *encoding, diagnostics);
  Profile profile = finalise(std::move(merged), *encoding, options, pool, diagnostics);
  Artefact artefact{.content = write_within_limit(profile, *encoding, options, diagnostics),
                    .format = std::string(name_of(*encoding)),
                    .is_text = encoding == Encoding::text,
                    .functions = profile.functions.size()};
  if (options.wants_listing) artefact.listing = joined(text::write(profile, parallel_for));
  return artefact;
}

}  // namespace profuse::sample
