#include "pipeline/cli/run.h"

#include <filesystem>
#include <set>

#include <fcntl.h>

#include "pipeline/cli/console.h"
#include "pipeline/cli/depfile.h"
#include "pipeline/cli/report_json.h"
#include "pipeline/cli/supervisor.h"
#include "pipeline/graph.h"
#include "stages/emit/output.h"

namespace profuse::cli {
namespace {

void add_finding(Report& report, Severity severity, Message message) {
  report.findings.push_back({severity, 1, {{no_input, std::move(message)}}});
  if (severity == Severity::error) report.succeeded = false;
}

// Tries each side file, so that one that cannot be written is found before the merge.
void check_side_files(MergeOptions& options, const SideFiles& side) {
  std::set<std::filesystem::path> taken;
  const auto claim = [&](const std::string& path) {
    if (path == "/dev/null" || taken.insert(std::filesystem::absolute(path).lexically_normal()).second)
      return;
    throw Error("{}: two outputs cannot go to one place", path == standard_stream ? "standard output" : path);
  };
  if (options.writes_output) claim(options.output);
  for (const std::string& path : {side.report, side.trace, side.depfile}) {
    if (path.empty()) continue;
    claim(path);
    Output::check_writable(path);
    options.side_outputs.push_back(path);
  }
  if (!side.depfile.empty() && options.output == standard_stream)
    throw Error("--depfile needs an output file").with_cure("name one with -o");
  options.wants_timeline = !side.trace.empty();
}

void write_depfile(const MergeOptions& options, const SideFiles& side, Report& report) {
  std::vector<std::string> paths = side.dependencies;
  for (const Input& input : report.inputs.files) paths.push_back(input.path);
  paths.insert(paths.end(), report.directories.begin(), report.directories.end());
  paths.insert(paths.end(), options.binaries.paths.begin(), options.binaries.paths.end());
  std::erase(paths, standard_stream);
  std::vector<Message> warnings;
  Output(side.depfile).commit({depfile_text(options.output, paths, warnings)});
  for (Message& warning : warnings) add_finding(report, Severity::warning, std::move(warning));
}

template <class Step>
void attempt(Report& report, const Step& step) {
  try {
    step();
  } catch (...) {
    add_finding(report, Severity::error, message_of_current_exception());
  }
}

void write_side_files(const MergeOptions& options, const SideFiles& side, Report& report) {
  const bool has_depfile = !side.depfile.empty() && report.succeeded && options.writes_output;
  if (has_depfile) attempt(report, [&] { write_depfile(options, side, report); });
  if (!side.trace.empty()) attempt(report, [&] { Output(side.trace).commit({timeline_as_json(report)}); });
  if (!side.report.empty()) attempt(report, [&] { Output(side.report).commit({report_as_json(report)}); });
  // Writing any of these may have touched an input directory, which the output must not look older than.
  if (has_depfile) ::utimensat(AT_FDCWD, options.output.c_str(), nullptr, 0);
}

}  // namespace

Report run_job(MergeOptions& options, const SideFiles& side, const std::function<void()>& prepare) {
  check_side_files(options, side);
  Report report;
  {
    Progress progress;
    const Supervisor supervisor(progress, [&](const Message& reason) {
      Report failed;
      add_finding(failed, Severity::error, reason);
      if (!side.report.empty())
        attempt(failed, [&] { Output(side.report).commit({report_as_json(failed)}); });
    });
    attempt(report, [&] {
      if (prepare) prepare();
      report = run_merge(options, make_mergers, &progress);
    });
  }
  write_side_files(options, side, report);
  print_findings(report, side.wants_statistics);
  print_summary(report, options.acts_as_llvm_profdata);
  if (side.wants_statistics) print_statistics(report);
  return report;
}

}  // namespace profuse::cli
