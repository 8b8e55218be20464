// The stand-in for the program that `bazel coverage --combined_report=lcov` runs on the tests' tracefiles.
#include "formats/common/text.h"
#include "pipeline/cli/commands.h"
#include "pipeline/cli/drop_in/lcov/policy.h"
#include "stages/lcov/options.h"
#include "stages/read/loader.h"

namespace profuse::cli {
namespace {

struct BazelFlags {
  std::string list;
  std::string output;
};

void declare_bazel_flags(OptionParser& table, BazelFlags& flags) {
  OptionGroup group = table.group("As Bazel's report generator", ActsOn::job);
  for (const char* name : {"reports_file", "lcovfile_path"})
    group.value(name, "LIST", [&](Text path) { flags.list = path; }, "the tracefiles, one on each line");
  group.value("output_file", "FILE", [&](Text path) { flags.output = path; }, "where to write the report");
}

// It has no weights or comments, so a comma or a # is part of a path. Bazel wants a report even of no tests.
std::vector<Input> read_bazel_list(const std::string& path) {
  const std::string text = load_lines(path);
  std::vector<Input> inputs;
  for (const std::string_view line : split(text, "\n")) {
    if (!trim_end(line).empty()) inputs.push_back({std::string(trim_end(line))});
  }
  if (inputs.empty()) inputs.push_back({"/dev/null"});
  return inputs;
}

}  // namespace

bool is_bazel_generator_call(const Arguments& arguments) {
  return !arguments.empty() && arguments.front().starts_with("--") &&
         std::ranges::any_of(arguments, [](const std::string& word) {
           return word.starts_with("--output_file") || word.starts_with("--reports_file");
         });
}

int bazel_generator_command(Invocation invocation) {
  if (std::ranges::any_of(invocation.arguments,
                          [](const std::string& word) { return word.starts_with("--coverage_dir"); }))
    throw Error(diag::usage,
                "profuse serves as --coverage_report_generator, but not as --coverage_output_generator");
  MergeOptions& defaults = invocation.defaults;
  stand_in_for_tracefiles(defaults);
  defaults.of<lcov::Options>().emit.style = lcov::Style::bazel;
  for (std::string& word : invocation.arguments) {
    constexpr std::string_view threads = "--parse_parallelism";
    if (word.starts_with(threads)) word.replace(0, threads.size(), "--num-threads");
  }
  BazelFlags flags;
  invocation.adapt_parser = [&](OptionParser& table) { declare_bazel_flags(table, flags); };
  invocation.finish_options = [&](MergeOptions& options) {
    if (flags.list.empty() || flags.output.empty())
      throw Error(diag::usage, "as Bazel's report generator, profuse needs --reports_file and --output_file");
    options.output = flags.output;
    options.of<lcov::Options>().naming.forgets_test_names = true;
    const std::vector<Input> listed = read_bazel_list(flags.list);
    options.inputs.insert(options.inputs.end(), listed.begin(), listed.end());
  };
  return merge_command(invocation);
}

}  // namespace profuse::cli
