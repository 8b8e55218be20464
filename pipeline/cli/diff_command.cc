#include <cmath>
#include <cstdlib>

#include "pipeline/cli/commands.h"
#include "pipeline/cli/common_options.h"
#include "pipeline/cli/console.h"
#include "pipeline/cli/coverage_listing.h"
#include "pipeline/cli/inspecting.h"
#include "pipeline/cli/json.h"
#include "stages/inspect/comparison.h"
#include "stages/write/output.h"

namespace profuse::diag {
constexpr Diagnostic low_overlap{"low-overlap"};
}  // namespace profuse::diag

namespace profuse::cli {
namespace {

Help diff_help() {
  return {.name = "diff",
          .synopses = {"[options] OLD NEW"},
          .description =
              "Compares two profiles of one family: how far they overlap, how the total changed, and which "
              "functions grew, shrank, appeared, vanished or were edited. For coverage, it gives the totals "
              "and the lines that gained and lost it.",
          .examples = {{"See what changed since yesterday",
                        "profuse diff --demangle yesterday.profdata today.profdata"},
                       {"Publish a profile only if it resembles the last one",
                        "profuse diff --min-overlap=80 published new && cp new published"}}};
}

using Groups = std::array<std::pair<const char*, const std::vector<Change>*>, 5>;

Groups groups_of(const Comparison& found) {
  return {{{"gained", &found.gained},
           {"lost", &found.lost},
           {"appeared", &found.appeared},
           {"vanished", &found.vanished},
           {"changed", &found.changed}}};
}

Json as_json(const Comparison& found, std::span<const Comparison> others, const InspectRequest& request) {
  Json json = {{"schema_version", 1},
               {"overlap", 100 * found.overlap},
               {"old_total", found.old_total},
               {"new_total", found.new_total},
               {"stale", 100 * found.stale}};
  for (const auto& [name, changes] : groups_of(found)) {
    Json& list = json[name] = Json::array();
    for (const Change& change : std::span(*changes).first(request.rows_if_limited(changes->size()))) {
      list.push_back({{"name", request.spell(change.name)},
                      {"old", change.old_count},
                      {"new", change.new_count},
                      {"share_change", 100 * change.share_change}});
    }
  }
  Json& parts = json["other_parts"] = Json::object();
  for (const Comparison& other : others) {
    parts[std::string(other.part.key)] = {
        {"overlap", 100 * other.overlap}, {"old_total", other.old_total}, {"new_total", other.new_total}};
  }
  return json;
}

std::string bar(double length) {
  constexpr long width = 20;
  std::string cells;
  for (long i = 0; i < width; ++i) cells += i < std::max(std::lround(length * width), 1L) ? "\u2588" : " ";
  return cells + "  ";
}

std::string as_text(const Comparison& found, std::span<const Comparison> others,
                    const InspectRequest& request, bool has_bars) {
  std::string out = fmt::format("Overlap:      {:.3f}%\nTotal count:  {} -> {}", 100 * found.overlap,
                                found.old_total, found.new_total);
  if (found.old_total > 0)
    out +=
        fmt::format(" ({:+.1f}%)",
                    100 * (static_cast<double>(found.new_total) / static_cast<double>(found.old_total) - 1));
  out += '\n';
  if (!found.changed.empty())
    out += fmt::format("Stale:        {:.3f}% of the old counts are in functions whose hash has changed\n",
                       100 * found.stale);
  for (const Comparison& other : others) {
    const Part& names = other.part;
    out += fmt::format("The {} records ({}): overlap {:.3f}%, total count {} -> {}\n", names.prose,
                       names.option, 100 * other.overlap, other.old_total, other.new_total);
  }
  double largest = 0;
  for (const auto& [name, changes] : groups_of(found)) {
    if (!changes->empty()) largest = std::max(largest, std::abs(changes->front().share_change));
  }
  for (const auto& [name, changes] : groups_of(found)) {
    if (changes->empty()) continue;
    out += fmt::format("\nFunctions that {} ({}), by their share of the total:\n", name, changes->size());
    for (const Change& change : std::span(*changes).first(request.rows(changes->size()))) {
      out += fmt::format("  {:+7.2f}%  {}{}  ({} -> {})\n", 100 * change.share_change,
                         has_bars ? bar(largest > 0 ? std::abs(change.share_change) / largest : 0) : "",
                         escape_controls(request.spell(change.name)), change.old_count, change.new_count);
    }
  }
  return out;
}

// Coverage is compared line by line, and other profiles by their functions' shares.
std::string describe(const Inspection& before, const Inspection& after, const Comparison& found,
                     std::span<const Comparison> others, const InspectRequest& request, bool has_bars) {
  if (!before.coverage && !after.coverage)
    return request.as_json ? to_text(as_json(found, others, request))
                           : as_text(found, others, request, has_bars);
  const Coverage none;
  const Coverage& was = before.coverage ? *before.coverage : none;
  const Coverage& is = after.coverage ? *after.coverage : none;
  if (!request.as_json) return change_as_text(was, is, request);
  Json json = as_json(found, others, request);
  json["coverage"] = change_as_json(was, is, request);
  return to_text(json);
}

bool has_records(const Inspected& file) {
  return !file.contents.functions.empty() ||
         (file.contents.coverage && !file.contents.coverage->sources.empty());
}

// Returns a message if any part overlaps less than `least` percent. A part that only the new profile has is
// not checked, and nor is a main part that neither has.
std::optional<Message> find_drift(const Comparison& found, std::span<const Comparison> others, double least) {
  const bool has_only_others =
      found.old_total == 0 && found.new_total == 0 &&
      std::ranges::any_of(others, [](const Comparison& other) { return other.old_total > 0; });
  if (!has_only_others && 100 * found.overlap < least) {
    return Message(diag::low_overlap, "the overlap is {:.3f}%, below the {}% of --min-overlap",
                   100 * found.overlap, least);
  }
  for (const Comparison& other : others) {
    if (other.old_total == 0 || 100 * other.overlap >= least) continue;
    return Message(diag::low_overlap,
                   "the overlap of the {} records is {:.3f}%, below the {}% of --min-overlap{}",
                   other.part.prose, 100 * other.overlap, least,
                   other.new_total == 0 ? ": the new profile has no such counts" : "");
  }
  return std::nullopt;
}

// A link that leads nowhere is not absent: it shows that a profile was there.
bool is_absent(const std::string& path) {
  std::error_code ignored;
  return path != standard_stream && !split_member(path) &&
         std::filesystem::symlink_status(path, ignored).type() == std::filesystem::file_type::not_found;
}

}  // namespace

int diff_command(const Invocation& invocation) {
  InspectRequest request{invocation.defaults};
  request.options.inspect.wants_counts = true;
  request.options.inspect.notes_other_parts = false;  // the comparison covers them
  double min_overlap = 0;
  int drift_status = EXIT_FAILURE;
  bool allows_missing_old = false;
  OptionParser table;
  OptionGroup checking = table.group("Checking", ActsOn::job);
  checking.value(
      "min-overlap", "P", [&](const std::string& text) { min_overlap = parse_percentage(text); },
      "fail if the overlap is below P percent, in any kind of counts that OLD has");
  checking.value(
      "drift-status", "N", [&](Text text) { drift_status = static_cast<int>(parse_in_range(text, 0, 255)); },
      "exit with N if the overlap is too low (default: 1, as for an error)");
  checking.flag("allow-missing-old", allows_missing_old,
                "if OLD does not exist, take it as empty and pass the check");
  declare_inspection_options(table, request, Command::diff);
  table.mark_common({{"min-overlap", "fail if the overlap is below P percent"},
                     {"allow-missing-old", "pass if OLD does not exist"}});
  const std::optional<Arguments> named = invocation.parse(table, diff_help());
  if (!named) return EXIT_SUCCESS;
  if (drift_status != EXIT_FAILURE && min_overlap == 0)
    print_warning(Message(diag::option_ignored, "--drift-status does nothing without --min-overlap"));
  if (named->size() != 2) throw Error(diag::usage, "diff takes two files, but {} are named", named->size());
  guard_output(request, {{{named->front()}, {named->back()}}}, invocation.response_files);

  const bool is_first = allows_missing_old && is_absent(named->front());
  const std::optional<Inspected> before = is_first ? Inspected() : inspect(named->front(), request.options);
  const std::optional<Inspected> after = inspect(named->back(), request.options);
  if (!before || !after) return EXIT_FAILURE;
  if (before->contents.unit != after->contents.unit && has_records(*before) && has_records(*after)) {
    throw Error(diag::incomparable_profiles,
                "{} and {} cannot be compared: the first counts {}, but the second {}", before->path,
                after->path, before->contents.unit, after->contents.unit);
  }
  const Comparison found = compare(before->contents, after->contents);
  const std::vector<Comparison> others = compare_other_parts(before->contents, after->contents);
  Output output(request.output);
  output.commit({describe(before->contents, after->contents, found, others, request, output.is_terminal())});
  const std::optional<Message> drift = is_first ? std::nullopt : find_drift(found, others, min_overlap);
  if (drift) print_error(*drift);
  return drift ? drift_status : EXIT_SUCCESS;
}

}  // namespace profuse::cli
