// The stand-in for the program that `bazel coverage --combined_report=lcov` runs on the tests' tracefiles.
#include "pipeline/cli/commands.h"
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
  group.value(
      "coverage_dir", "DIR",
      [](Text /*directory*/) {
        throw Error(diag::usage,
                    "profuse serves as --coverage_report_generator, but not as --coverage_output_generator");
      },
      "always fails, since each test's own report is left to Bazel's generator");
}

}  // namespace

bool is_bazel_generator_call(const Arguments& arguments) {
  return !arguments.empty() && arguments.front().starts_with("--") &&
         std::ranges::any_of(arguments, [](const std::string& word) {
           return word.starts_with("--output_file") || word.starts_with("--reports_file");
         });
}

int bazel_generator_command(Invocation invocation) {
  MergeOptions& defaults = invocation.defaults;
  defaults.only_family = lcov::family_name;
  defaults.of<lcov::Options>().emit.style = lcov::Style::bazel;
  // A test that fails or has no coverage leaves an empty file.
  defaults.policy.empty_files_are_silent = defaults.policy.allows_empty_result = true;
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
    // Bazel's list has no weights, so a comma is part of a path.
    for_each_listed(flags.list, {},
                    [&](std::string_view path) { options.inputs.push_back({std::string(path)}); });
    // Bazel wants a report even of no tests.
    if (options.inputs.empty()) options.inputs = {{"/dev/null"}};
  };
  return merge_command(invocation);
}

}  // namespace profuse::cli
