// The drop-in for lcov's operations on tracefiles.
#include <cstdlib>
#include <filesystem>

#include <glob.h>

#include "pipeline/cli/commands.h"
#include "pipeline/cli/console.h"
#include "pipeline/cli/drop_in/lcov/command_line.h"
#include "pipeline/cli/drop_in/lcov/policy.h"
#include "pipeline/cli/drop_in/real_tool.h"
#include "pipeline/cli/run.h"
#include "stages/lcov/options.h"

namespace profuse::diag {
constexpr Diagnostic no_real_lcov{"no-real-lcov", "install lcov, and put it on PATH after the drop-in"};
}  // namespace profuse::diag

namespace profuse::cli {
namespace {

using LcovOperation = LcovRequest::Operation;

// lcov 2 expands a pattern that the shell has not. One that matches nothing stays, and is a missing file.
void add_tracefiles(const std::string& name, std::vector<Input>& inputs) {
  std::error_code ignored;
  const bool is_pattern =
      name.find_first_of("*?[") != std::string::npos && !std::filesystem::exists(name, ignored);
  glob_t found{};
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread runs yet
  if (is_pattern && ::glob(name.c_str(), 0, nullptr, &found) == 0) {
    for (const char* path : std::span(found.gl_pathv, found.gl_pathc)) inputs.push_back({path});
  } else {
    inputs.push_back({name});
  }
  ::globfree(&found);
}

LcovJob plan_lcov_job(const LcovRequest& request, const MergeOptions& defaults) {
  LcovSettings settings = read_lcovrc(request.config_file);
  // lcov 1 checks a minimum only for --summary, so an lcovrc that has one must not fail the steps before.
  std::erase_if(settings, [&](const auto& setting) {
    return setting.first == "fail_under_lines" && request.operation != LcovOperation::summary &&
           !is_for_lcov_2();
  });
  settings.insert(settings.end(), request.settings.begin(), request.settings.end());
  LcovJob job{defaults};
  apply_settings(settings, job);

  MergeOptions& options = job.options;
  if (request.operation == LcovOperation::extract && options.of<lcov::Options>().naming.includes.empty())
    throw Error(diag::usage, "--extract needs a pattern");
  for (const std::string& name : request.tracefiles) add_tracefiles(name, options.inputs);
  options.selection.includes = {"*.info", "*.info.gz"};
  stand_in_for_tracefiles(options);
  options.threads = request.threads;
  options.writes_output = request.operation != LcovOperation::summary;
  options.of<lcov::Options>().emit.is_quiet = request.is_quiet || !options.writes_output;
  if (options.writes_output) options.output = request.output;
  return job;
}

std::string lcov_summary(const Coverage& coverage, bool has_conditions) {
  const ByMetric<std::string_view> singular{{"line", "function", "branch", "condition"}};
  const ByMetric<Ratio> total = coverage.total();
  std::string text = "Summary coverage rate:\n";
  for (const Metric metric : metrics) {
    if (metric == Metric::conditions && !has_conditions) continue;
    const Ratio ratio = total[metric];
    text += fmt::format("  {:.<11}: ", name_of(metric));
    text += ratio.found == 0 ? "no data found\n"
                             : fmt::format("{}% ({} of {} {})\n", percentage(ratio), ratio.hit, ratio.found,
                                           ratio.found == 1 ? singular[metric] : name_of(metric));
  }
  return text;
}

std::string lcov_progress(const LcovRequest& request, const Report& report, const Coverage& coverage) {
  std::string text = request.operation == LcovOperation::add ? "Combining tracefiles.\n" : "";
  const auto add_line = [&](std::string_view action, std::string_view path) {
    text += fmt::format("{} {}\n", action, escape_controls(path));
  };
  for (const Input& input : report.inputs.files) add_line("Reading tracefile", input.path);
  const bool has_file = request.output != standard_stream && request.operation != LcovOperation::summary;
  if (request.operation == LcovOperation::extract) {
    for (const SourceCoverage& source : coverage.sources) add_line("Extracting", source.path);
    if (has_file) text += fmt::format("Extracted {} files\n", coverage.sources.size());
  } else if (request.operation == LcovOperation::remove) {
    for (const std::string& path : coverage.left_out) add_line("Removing", path);
    if (has_file) text += fmt::format("Deleted {} files\n", coverage.left_out.size());
  }
  if (has_file) add_line("Writing data to", request.output);
  return text;
}

// As with lcov, the messages go to standard output unless the tracefile does.
int run_lcov_job(const LcovRequest& request, LcovJob& job) {
  const Report report = run_job(job.options, {});
  if (!report.has_result || !report.output.coverage) return EXIT_FAILURE;
  if (!request.is_quiet) {
    const Coverage& coverage = *report.output.coverage;
    const std::string text = lcov_progress(request, report, coverage) +
                             lcov_summary(coverage, job.options.of<lcov::Options>().emit.writes_conditions);
    if (job.options.writes_output && job.options.output == standard_stream) {
      write_all(STDERR_FILENO, text);
    } else {
      print_output(text);
    }
  }
  const bool has_skipped = report.statistics.manifest.count(SkipKind::bad) > 0;
  return job.fails_after_skipping && has_skipped ? EXIT_FAILURE : exit_status(report);
}

bool asks_about_lcov(const std::string& word) {
  return word == "--help" || word == "-h" || word == "--version" || word == "-version";
}

}  // namespace

int lcov_command(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  if (std::ranges::any_of(arguments, asks_about_lcov)) hand_over("lcov", arguments, std::nullopt);
  std::optional<LcovRequest> request;
  LcovJob job;
  try {
    request = parse_lcov_command_line(arguments);
    if (!request) return EXIT_SUCCESS;
    job = plan_lcov_job(*request, invocation.defaults);
  } catch (const Error& error) {
    // Capturing is an everyday call, so only a setting that the command line may not show gets a note.
    const Message& reason = error.message();
    const bool is_setting = reason.diagnostic == diag::unsupported_option;
    if (!is_setting && reason.diagnostic != diag::unknown_option &&
        reason.diagnostic != diag::unknown_command)
      throw;
    hand_over("lcov", arguments, is_setting ? std::optional(reason) : std::nullopt);
    throw Error(diag::no_real_lcov, "there is no other lcov on PATH to hand this over to: {}", reason.text());
  }
  return run_lcov_job(*request, job);
}

}  // namespace profuse::cli
