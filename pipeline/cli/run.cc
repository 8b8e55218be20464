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

namespace profuse::diag {
constexpr Diagnostic outputs_collide{"outputs-collide"};
constexpr Diagnostic output_is_input{"output-is-input"};
constexpr Diagnostic depfile_without_output{"depfile-without-output", "name one with -o"};
}  // namespace profuse::diag

namespace profuse::cli {
namespace {

namespace fs = std::filesystem;

void add_finding(Report& report, Severity severity, Message message) {
  report.findings.push_back({severity, 1, {{no_input, std::move(message)}}});
  if (severity == Severity::error) report.succeeded = false;
}

// Each output needs a place of its own, whatever links lead there.
void check_outputs_differ(const MergeOptions& options, const SideFiles& side) {
  std::set<fs::path> taken;
  for (const std::string& path :
       {options.writes_output ? options.output : "", side.report, side.trace, side.depfile}) {
    std::error_code ignored;
    if (path.empty() || path == "/dev/null") continue;
    fs::path place = fs::absolute(path);
    if (fs::is_symlink(place, ignored)) place = place.parent_path() / fs::read_symlink(place, ignored);
    if (taken.insert(fs::weakly_canonical(place, ignored)).second || ignored) continue;
    throw Error(diag::outputs_collide, "{}: two outputs cannot go to one place",
                path == standard_stream ? "standard output" : path);
  }
}

// Finds before the merge that a side file cannot be written, or is an input, and then empties its path.
void check_side_file(std::string& path, MergeOptions& options) {
  if (path.empty()) return;
  const std::string wanted = std::exchange(path, "");
  std::ignore = Output(wanted, Output::Fifo::open_at_commit);
  std::error_code ignored;
  const auto is_the_same = [&](const Input& input) { return fs::equivalent(input.path, wanted, ignored); };
  if (fs::is_regular_file(wanted, ignored) && std::ranges::any_of(options.inputs, is_the_same)) {
    throw Error(diag::output_is_input, "{}: this is an input, and would be overwritten", wanted);
  }
  options.side_outputs.push_back(path = wanted);
}

void check_side_files(MergeOptions& options, SideFiles& side) {
  for (std::string* path : {&side.report, &side.trace, &side.depfile}) check_side_file(*path, options);
  options.side_outputs.insert(options.side_outputs.end(), side.dependencies.begin(), side.dependencies.end());
  options.wants_timeline = !side.trace.empty();
  if (side.depfile.empty()) return;
  if (options.output == standard_stream)
    throw Error(diag::depfile_without_output, "--depfile needs an output file");
  std::vector<Message> none;
  depfile_text(options.output, {}, none);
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

void write_side_files(const MergeOptions& options, const SideFiles& side, Report& report,
                      LastWords& last_words) {
  const bool has_depfile = !side.depfile.empty() && report.succeeded && options.writes_output;
  if (has_depfile) attempt(report, [&] { write_depfile(options, side, report); });
  if (!side.trace.empty()) attempt(report, [&] { Output(side.trace).commit({timeline_as_json(report)}); });
  last_words.hand_over_report();
  if (!side.report.empty()) attempt(report, [&] { Output(side.report).commit({report_as_json(report)}); });
  // Writing any of these may have touched an input directory, which the output must not look older than.
  if (has_depfile) ::utimensat(AT_FDCWD, options.output.c_str(), nullptr, 0);
}

}  // namespace

Report run_job(MergeOptions& options, SideFiles& side, const std::function<void()>& prepare) {
  check_outputs_differ(options, side);
  Report report;
  {
    Progress progress;
    LastWords last_words(progress, side.report);
    const Supervisor supervisor(progress, last_words);
    attempt(report, [&] {
      if (prepare) prepare();
      check_side_files(options, side);
      report = run_merge(options, make_mergers, &progress);
    });
    write_side_files(options, side, report, last_words);
  }
  print_findings(report, side.wants_statistics);
  print_summary(report, options.acts_as_llvm_profdata);
  if (side.wants_statistics) print_statistics(report);
  return report;
}

}  // namespace profuse::cli
