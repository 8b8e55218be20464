#include <cstdlib>

#include <fmt/ranges.h>

#include "pipeline/blame.h"
#include "pipeline/cli/commands.h"
#include "pipeline/cli/common_options.h"
#include "pipeline/cli/console.h"
#include "pipeline/cli/inspecting.h"
#include "pipeline/cli/json.h"
#include "stages/write/output.h"

namespace profuse::diag {
constexpr Diagnostic unrepeatable_input{"unrepeatable-input", "save it to a file first"};
constexpr Diagnostic function_never_ran{
    "function-never-ran",
    "give its whole name, mangled or with its namespaces; `profuse show` lists the names"};
}  // namespace profuse::diag

namespace profuse::cli {
namespace {

Help blame_help() {
  return {.name = "blame",
          .synopses = {"[options] INPUT..."},
          .description =
              "Lists the inputs of a merge by their share of all counts, with each one's total, its overlap "
              "with the rest and its binary ids, and marks the outliers. A root of .gcda files is one input. "
              "Bad files are skipped with a warning.",
          .examples = {{"Find the five runs that weigh most", "profuse blame --topn=5 profiles/"},
                       {"Find the tests that ran a function",
                        "profuse blame --function=parser::parse --json tests.tar.zst"}}};
}

std::vector<const char*> marks_of(const BlamedInput& input) {
  std::vector<const char*> marks;
  if (input.is_heavy) marks.push_back("heavy");
  if (input.is_unusual) marks.push_back("unusual");
  return marks;
}

std::string as_json(const Blame& found) {
  Json inputs = Json::array();
  for (const BlamedInput& input : found.inputs) {
    inputs.push_back({{"path", input.path},
                      {"total", input.total},
                      {"share", 100 * input.share},
                      {"overlap", 100 * input.overlap},
                      {"binary_ids", in_hex(input.binary_ids)},
                      {"outlier", !marks_of(input).empty()},
                      {"marks", marks_of(input)}});
  }
  return to_text({{"schema_version", 1}, {"total", found.total}, {"inputs", std::move(inputs)}});
}

std::string as_text(const Blame& found) {
  if (found.inputs.empty()) return "";
  const size_t width = std::max<size_t>(fmt::formatted_size("{}", found.inputs.front().total), 5);
  std::string out = fmt::format("{:>7}  {:>{}}  Overlap  Input\n", "Share", "Total", width);
  for (const BlamedInput& input : found.inputs) {
    out += fmt::format("{:6.2f}%  {:>{}}  {:6.2f}%  {}", 100 * input.share, input.total, width,
                       100 * input.overlap, escape_controls(input.path));
    for (const std::string& id : input.binary_ids) out += "  " + to_hex(id);
    if (const auto marks = marks_of(input); !marks.empty())
      out += fmt::format("  <- outlier: {}", fmt::join(marks, ", "));
    out += '\n';
  }
  return out;
}

void check_repeatable(const Input& input) {
  const std::optional<struct stat> status = status_of(input.path, STDIN_FILENO);
  if (input.path == standard_stream || (status && !S_ISREG(status->st_mode) && !S_ISDIR(status->st_mode)))
    throw Error(diag::unrepeatable_input, "{}: blame reads its inputs twice, which a pipe does not allow",
                input.path);
}

}  // namespace

int blame_command(const Invocation& invocation) {
  InspectRequest request{invocation.defaults};
  MergeOptions& options = request.options;
  std::string function;
  u64 rows = 0;
  InputOptions inputs;
  OptionParser table;
  OptionGroup output = table.group("Output", ActsOn::job);
  declare_output(output, request.output);
  output.flag("json", request.as_json, "print JSON");
  output.value(
      "topn", "N", [&](Text text) { rows = parse_in_range(text, 0, saturated); },
      "list only the first N inputs");
  OptionGroup reading = table.group("What to read", ActsOn::job);
  inputs.declare(reading, options);
  declare_selectors(reading, options);
  declare_input_options(table, options);
  table.group("Output", ActsOn::job)
      .value(
          "function", "NAME", [&](Text name) { function = name; },
          "list only the inputs that ran this function, by their share of its counts");
  declare_resources(table, options);
  table.mark_common({{"json", "print JSON"},
                     {"topn", "list only the first N inputs"},
                     {"function", "list only the inputs that ran this function"},
                     {"input-files", "read the names of inputs from LIST"},
                     {"roots", "each child of DIR is a tree of .gcda files"}});
  const std::optional<Arguments> named = invocation.parse(table, blame_help());
  if (!named) return EXIT_SUCCESS;
  for (const std::string& path : *named) options.inputs.push_back({path});
  options.inputs.insert(options.inputs.end(), inputs.weighted.begin(), inputs.weighted.end());
  inputs.read_lists(options);
  read_option_files(table.list_files(), options);
  std::ranges::for_each(options.inputs, check_repeatable);
  Arguments other_reads = invocation.response_files;
  other_reads.insert(other_reads.end(), inputs.lists.begin(), inputs.lists.end());
  for (const OptionParser::ListFile& file : table.list_files()) other_reads.push_back(file.path);
  guard_output(request, options.inputs, other_reads);
  options.given = table.given();
  options.side_files = other_reads;
  options.side_files.push_back(request.output);
  options.failure_policy = {FailureMode::all};

  Blame found = blame(options, function);
  print_diagnostics(found.report, false);
  if (!found.report.succeeded) return EXIT_FAILURE;
  if (found.inputs.empty())
    print_warning(Message(diag::function_never_ran, "no input ran a function named '{}'", function));
  if (rows > 0 && rows < found.inputs.size()) found.inputs.resize(rows);
  Output(request.output).commit({request.as_json ? as_json(found) : as_text(found)});
  return EXIT_SUCCESS;
}

}  // namespace profuse::cli
