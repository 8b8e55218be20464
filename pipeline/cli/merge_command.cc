#include <cstdlib>

#include "pipeline/cli/commands.h"
#include "pipeline/cli/console.h"
#include "pipeline/cli/instr_options.h"
#include "pipeline/cli/option_table.h"
#include "pipeline/cli/sample_options.h"
#include "pipeline/graph.h"

namespace profuse::cli {
namespace {

constexpr u64 most_threads = 1024;

constexpr const char* usage = R"(Usage: profuse merge [options] INPUT...

Merges profiles into one: LLVM raw profiles, BOLT fdata or YAML, or GCC AutoFDO profiles. An INPUT is
a file, a directory, a pipe, - for standard input, or @FILE for more arguments. It may be compressed
with zstd, gzip, bzip2 or xz.
)";

constexpr const char* examples = R"(
Examples:
  profuse merge -o app.profdata profiles/
  profuse merge --sparse --llvm-version=19 -o app.profdata -f list.txt
  profuse merge -o app.profdata --weighted-input=10,server/ tests/
)";

struct Request {
  MergeOptions options;
  std::vector<Input> weighted;
  std::vector<std::string> lists;
  bool wants_statistics = false;
};

OptionTable describe(Request& request) {
  MergeOptions& options = request.options;
  using Text = const std::string&;
  OptionTable table;
  const auto family_group = [&](std::string_view family) {
    table.group(fmt::format("{} profiles", family),
                [&options, family](Text name) { options.family_options.push_back({name, family}); });
  };

  table.group("Input and output");
  declare_output(table, options);
  table.repeatable(
      "input-files,f", "LIST", [&](Text path) { request.lists.push_back(path); },
      "read inputs from LIST, or from standard input if it is -: a FILE or WEIGHT,FILE on each line");
  table.repeatable(
      "weighted-input", "W,FILE", [&](Text text) { request.weighted.push_back(parse_weighted_input(text)); },
      "an input whose counts are multiplied by W");
  table.value(
      "max-expanded-size", "SIZE", [&](Text text) { options.expansion_limit = parse_size(text); },
      "refuse a compressed file or a pipe that holds more than this (default: 8G)");
  table.value(
      "max-nesting", "N", [&](Text text) { options.limits.nesting = parse_in_range(text, 1, Limits::most_nesting); },
      "refuse a file whose inlined calls are nested deeper than this (default: 1000)");

  table.flag("text", options.instr.as_text, "write LLVM's text form");

  table.group("Functions");
  table.value("function", "REGEX", [&](Text text) { options.instr.filter.include(text); }, "keep only the functions whose names match");
  table.value("no-function", "REGEX", [&](Text text) { options.instr.filter.exclude(text); }, "leave out the functions whose names match");
  table.value("remapping-file,r", "FILE", [&](Text path) { options.remapping = read_remapping(path); }, "rename functions: FILE has OLD NEW on each line");

  family_group(family_name::instr);
  declare_instr_options(table, options);
  declare_binary_options(table, options);

  family_group(family_name::sample);
  declare_sample_options(table, options);

  table.group("Running");
  table.value(
      "num-threads,j", "N",
      [&](Text text) { options.threads = static_cast<unsigned>(parse_in_range(text, 0, most_threads)); },
      "use N threads (default, or 0: as many as CPU affinity and cgroup quotas allow)");
  table.value(
      "kernel", "NAME", [&](Text name) { options.kernels = &kernels_named(name); },
      "avx512, avx2 or portable (default: the fastest that this processor has)");
  table.flag("stats", request.wants_statistics, "print sizes, throughput, memory and the time in each stage");
  return table;
}

std::vector<Input> gather_inputs(const Arguments& named, const Request& request) {
  std::vector<Input> inputs;
  for (const std::string& path : named) inputs.push_back({path});
  inputs.insert(inputs.end(), request.weighted.begin(), request.weighted.end());
  for (const std::string& list : request.lists) {
    const std::vector<Input> listed = read_input_list(list);
    inputs.insert(inputs.end(), listed.begin(), listed.end());
  }
  const auto readers = std::ranges::count(inputs, standard_stream, &Input::path) +
                       std::ranges::count(request.lists, standard_stream);
  if (readers > 1) throw Error("standard input is named twice, but can be read only once");
  if (inputs.empty() && !request.lists.empty()) {
    throw Error("{}: no input files specified: the list is empty", request.lists.front());
  }
  return inputs;
}

}  // namespace

void declare_output(OptionTable& table, MergeOptions& options) {
  table.value(
      "output,o", "FILE", [&](const std::string& path) { options.output = path; },
      "where to write the result (default: standard output)");
}

int merge_command(const Arguments& arguments) {
  Request request;
  OptionTable table = describe(request);
  const std::optional<Arguments> named = table.parse_or_explain(arguments, usage, examples);
  if (!named) return EXIT_SUCCESS;
  request.options.inputs = gather_inputs(*named, request);

  const Report report = run_merge(request.options);
  print_findings(report, request.wants_statistics);
  if (request.wants_statistics) print_statistics(report);
  return report.succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace profuse::cli
