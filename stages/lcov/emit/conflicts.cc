#include "stages/lcov/emit/conflicts.h"

#include "formats/common/text.h"
#include "stages/lcov/clash.h"

namespace profuse::diag {
constexpr Diagnostic changed_source_merged{"changed-source-merged", "", Topic::conflict};
constexpr Diagnostic function_on_two_lines{
    "function-on-two-lines",
    "two functions of a file share a name, or the source was edited between the runs", Topic::conflict};
constexpr Diagnostic function_without_line{"function-without-line",
                                           "genhtml 2 refuses an FNDA that has no FN"};
constexpr Diagnostic sources_filtered{"sources-filtered", "", Topic::loss};
}  // namespace profuse::diag

namespace profuse::lcov {
namespace {

std::vector<Fingerprint> all_fingerprints(const MergedSource& source) {
  SectionSum sum;
  for (const MergedSource::Test& test : source.tests) sum.add({.fingerprints = test.records.fingerprints});
  return sum.take().fingerprints;
}

// A line of a partial merge would mean nothing to the user.
std::string places_of(const Clash& clash) {
  const u64 first = clash.first.origin.line;
  const u64 second = clash.second.origin.line;
  if (first != 0 && second != 0)
    return fmt::format(" (line {} of the first file, and line {} of the second)", first, second);
  if (first == 0 && second == 0) return "";
  return fmt::format(" (line {} of the {} file)", first + second, first != 0 ? "first" : "second");
}

// The functions that have some property: how many, and the first by path and name.
struct OddFunctions {
  void add(const MergedSource& source, const Function& function) {
    const std::pair candidate(source.path->text, function.name->text);
    first = count++ == 0 ? candidate : std::min(first, candidate);
  }
  [[nodiscard]] std::string subject() const {
    return fmt::format("the function {} in {}{}", excerpt(first.second), first.first,
                       count > 1 ? fmt::format(", like {} more,", count - 1) : "");
  }

  std::pair<std::string_view, std::string_view> first;
  u64 count = 0;
};

}  // namespace

void report_clashes(const Merged& merged, OnClash on_clash, Diagnostics& diagnostics) {
  for (const MergedSource& source : merged.sources) {
    const std::optional<Clash> clash = find_clash(all_fingerprints(source));
    if (!clash) continue;
    diagnostics.conflict(
        Message(on_clash == OnClash::allow ? diag::changed_source_merged : diag::source_changed, "{}{}",
                clash->describe(source.path->text), places_of(*clash)),
        clash->first.origin.input, clash->second.origin.input,
        on_clash == OnClash::fail ? Severity::error : Severity::warning);
  }
}

void choose_fingerprints(MergedSource& source) {
  std::vector<Fingerprint> all = all_fingerprints(source);
  if (!find_clash(all)) return;
  std::ranges::sort(all, {}, [](const Fingerprint& any) { return std::pair(any.site, any.text->text); });
  for (MergedSource::Test& test : source.tests) {
    for (Fingerprint& fingerprint : test.records.fingerprints)
      fingerprint = *std::ranges::lower_bound(all, fingerprint.site, {}, &Fingerprint::site);
    fold(test.records.fingerprints);
  }
}

void report_left_out(const Merged& merged, Diagnostics& diagnostics) {
  if (merged.left_out.empty()) return;
  if (merged.sources.empty()) {
    diagnostics.warn(
        Message(diag::filter_keeps_nothing,
                "the filter leaves no source file; a pattern must match a whole path, such as {}",
                merged.left_out.front()));
  }
  diagnostics.detail(Message(diag::sources_filtered, "the filter left out {}",
                             plural(merged.left_out.size(), "source file")));
}

void report_oddities(const Merged& merged, Diagnostics& diagnostics) {
  OddFunctions on_two_lines;
  OddFunctions without_line;
  u64 too_large = 0;
  std::string_view first_too_large;
  for (const MergedSource& source : merged.sources) {
    for (const MergedSource::Test& test : source.tests) {
      for (const Function& function : test.records.functions) {
        if (function.has_other_start) on_two_lines.add(source, function);
        if (!function.start) without_line.add(source, function);
      }
      const auto is_too_large = [](const auto& record) { return record.count > max_count; };
      for_each_counted_list([&](const auto& list) { too_large += std::ranges::count_if(list, is_too_large); },
                            test.records);
    }
    if (too_large > 0 && first_too_large.empty()) first_too_large = source.path->text;
  }
  if (on_two_lines.count > 0) {
    diagnostics.warn(Message(diag::function_on_two_lines,
                             "{} starts on several lines, and is written with the first",
                             on_two_lines.subject()));
  }
  if (without_line.count > 0)
    diagnostics.warn(
        Message(diag::function_without_line, "{} has a count but no line", without_line.subject()));
  if (too_large > 0) {
    diagnostics.warn(Message(diag::counter_overflow, "counter overflow: {} cut to {}, the first in {}",
                             plural(too_large, "count"), max_count, first_too_large));
  }
}

}  // namespace profuse::lcov
