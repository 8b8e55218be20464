#include "stages/emit/sample.h"

#include <fmt/ranges.h>

#include "formats/common/text.h"
#include "formats/sample/gcov.h"
#include "formats/sample/text.h"
#include "stages/emit/sample_edits.h"
#include "stages/emit/sample_gcov.h"
#include "stages/normalise/discriminators.h"

namespace profuse::sample {
namespace {

std::optional<Encoding> choose_encoding(const Extras& extras, const EmitOptions& options, Findings& findings) {
  if (options.encoding) return options.encoding;
  if (extras.encodings.empty()) return Encoding::gcov_2;
  auto a = extras.encodings.begin();
  auto b = std::next(a);
  if (b == extras.encodings.end()) return a->first;
  if (b->second < a->second) std::swap(a, b);
  findings.conflict(Message("the inputs' versions differ: the first is {}, but the second is {}", name_of(a->first),
                            name_of(b->first))
                        .with_cure("choose the output's with --gcov-version: 1 for GCC 5 to 11, 2 for GCC 12 to 15, "
                                   "3 for GCC 16"),
                    a->second, b->second);
  return std::nullopt;
}

void drop_small_functions(Profile& profile, const EmitOptions& options, Findings& findings) {
  u64 least = options.least_total;
  if (options.least_share) {
    constexpr u128 lowest_threshold = 10;
    u128 all = 0;
    for (const Function& function : profile.functions) all += function.total.saturating();
    const auto threshold = static_cast<u128>(static_cast<long double>(all) * *options.least_share);
    least = std::max(least, narrow(std::max(threshold, lowest_threshold) + 1));
  }
  const u64 dropped =
      std::erase_if(profile.functions, [&](const Function& function) { return function.total.saturating() < least; });
  if (dropped > 0) findings.note(Message("dropped {} with a total below {}", plural(dropped, "function"), least).about(Topic::loss));
}

// Turns every sum into the value to write.
void settle_overflow(Profile& profile, const EmitOptions& options, Findings& findings) {
  edit_each(profile, [&](Function& function) {
    bool has_overflowed = false;
    const auto settle = [&](Sum& sum) {
      if (sum.saturating() <= gcov::largest_count) return;
      has_overflowed = true;
      sum = {options.wrap_counts ? sum.value : gcov::largest_count};
    };
    settle(function.head);
    for_each_body(function, [&](Body& body) {
      body.total = {body.total.saturating()};
      for (Count& count : body.counts) settle(count.sum);
    });
    if (!has_overflowed) return 0;
    findings.warn_once(Message("{}: counter overflow: {}", function.symbol->name,
                               options.wrap_counts ? "the count wraps modulo 2^64, and GCC reads none above 2^63-1"
                                                   : "the count saturates at 2^63-1, the largest that GCC reads")
                           .with_cure("use smaller weights").about(Topic::saturation));
    return 0;
  });
}

}  // namespace

Emitted emit(Merged merged, const EmitOptions& options, SymbolPool& pool, Findings& findings) {
  const std::optional<Encoding> encoding = choose_encoding(merged.extras, options, findings);
  if (!encoding) return {};
  Profile profile{std::move(merged.functions), merged.extras.working_set()};

  if (merged.extras.scaled_locations > 0) {
    findings.note(Message("scaling discriminators changed {} in the inputs",
                          plural(merged.extras.scaled_locations, "location")));
  }
  if (options.fold.value_or(encoding == Encoding::gcov_3)) {
    if (const u64 moved = edit_each(profile, fold)) {
      findings.note(Message("folding discriminators changed {}", plural(moved, "location")));
    }
  }
  if (encoding != Encoding::gcov_3) drop_files_and_timestamps(profile, *encoding, pool, findings);
  drop_small_functions(profile, options, findings);
  drop_wide_locations(profile, findings);
  if (encoding == Encoding::gcov_3) check_base_names(profile, findings);
  settle_overflow(profile, options, findings);
  order_by_symbol(profile);

  Emitted emitted{.bytes = gcov::write(profile, *encoding, side_by_side),
                  .format = std::string(name_of(*encoding)),
                  .functions = profile.functions.size()};
  if (options.wants_listing) emitted.listing = fmt::to_string(fmt::join(text::write(profile, side_by_side), ""));
  return emitted;
}

}  // namespace profuse::sample
