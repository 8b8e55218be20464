#include "pipeline/cli/inspecting.h"

#include <fmt/ranges.h>

#include "pipeline/cli/common_options.h"
#include "pipeline/cli/console.h"
#include "pipeline/cli/run.h"
#include "pipeline/graph.h"
#include "pipeline/guard.h"
#include "stages/write/output.h"

namespace profuse::cli {

size_t InspectRequest::rows(size_t available) const {
  constexpr u64 usual = 10;
  return std::min<u64>(available, options.inspect.hottest > 0 ? options.inspect.hottest : usual);
}

std::string labelled(std::string_view label, std::string_view value) {
  return fmt::format("{:<18}{}\n", fmt::format("{}:", label), value);
}

void declare_reading_options(OptionParser& table, MergeOptions& options, Command command) {
  OptionGroup reading = table.group("What to read", ActsOn::job);
  declare_selectors(reading, options);
  declare_family_options(table, options, command);
  declare_resources(table, options);
}

void declare_inspection_options(OptionParser& table, InspectRequest& request, Command command) {
  MergeOptions& options = request.options;
  OptionGroup output = table.group("Output", ActsOn::job);
  declare_output(output, request.output);
  output.flag("json", request.as_json, "print JSON");
  output.value(
      "topn", "N",
      [&](const std::string& text) { options.inspect.hottest = parse_in_range(text, 0, saturated); },
      "list N functions or source files (default: 10)");
  output.flag("demangle", options.inspect.demangles, "print C++ and Rust names as they are in the source");
  declare_reading_options(table, options, command);
  table.mark_common({{"json", "print JSON"},
                     {"topn", "list N functions or source files (default: 10)"},
                     {"demangle", "print C++ and Rust names as in the source"}});
}

void warn_of_foreign_options(const OptionParser& table, MergeOptions& options) {
  const bool is_drop_in = std::exchange(options.policy.foreign_options_are_warnings, true);
  if (!is_drop_in) options.given = table.given();
}

void guard_output(const InspectRequest& request, std::span<const Input> inputs, const Arguments& other_reads,
                  std::string_view text_family) {
  Guard guard;
  guard.add_output(request.output, Guard::Role::listing, text_family);
  guard.add_inputs(inputs, request.options.binaries);
  for (const Input& input : inputs) {
    if (const auto parts = split_member(input.path)) guard.add_inputs({{{parts->first}}}, {});
  }
  guard.add_other_reads(other_reads);
  guard.check();
}

void print_pieces(const InspectRequest& request, const std::function<LazyPieces()>& make) {
  with_threads_of(request.options, [&] {
    const LazyPieces pieces = make();
    Output output(request.output);
    const LazyPieces escaped{pieces.count, [&](size_t i) { return escape_controls(pieces.make(i), "\n\t"); }};
    output.stream(output.is_terminal() ? escaped : pieces);
  });
}

std::optional<std::pair<std::string, std::string>> split_member(const std::string& path) {
  std::error_code ignored;
  for (size_t colon = path.find(':'); colon < path.size() - 1 && !path.empty();
       colon = path.find(':', colon + 1)) {
    if (std::filesystem::is_regular_file(path.substr(0, colon), ignored) &&
        !std::filesystem::exists(path, ignored))
      return std::pair(path.substr(0, colon), path.substr(colon + 1));
  }
  return std::nullopt;
}

std::optional<Inspected> inspect(const std::string& path, MergeOptions options) {
  options.inputs = {{path}};
  const auto parts = split_member(path);
  if (parts) std::tie(options.inputs.front().path, options.selection.member) = *parts;
  options.product = Product::inspection;
  options.writes_output = false;
  Report report = run_merge(options);
  if (parts && report.inputs.members.empty() && report.statistics.cut_archives.empty())
    throw Error(diag::missing_file, "{}: it has no member named '{}'", parts->first, parts->second);
  print_diagnostics(report, false);
  if (!report.succeeded) return std::nullopt;

  std::vector<std::string> formats;
  formats.reserve(report.statistics.manifest.formats.size());
  for (const auto& [format, files] : report.statistics.manifest.formats) formats.push_back(format);
  Inspected inspected{path, fmt::to_string(fmt::join(formats, ", ")), "", std::move(report.inspection)};
  if (report.statistics.partials > 0)
    inspected.format =
        fmt::format("a partial merge of {} files: {}", report.statistics.manifest.merged, inspected.format);
  if (inspected.format.empty()) inspected.format = "empty";
  const std::map<std::string, std::string>& readers = report.statistics.readers;
  const bool is_readable = formats.size() == 1 && report.statistics.partials == 0 && !readers.empty();
  inspected.readers = is_readable ? readers.begin()->second : "no compiler; it needs to be merged first";
  rank_functions(inspected.contents);
  return inspected;
}

}  // namespace profuse::cli
