#include "pipeline/cli/run.h"

#include <fcntl.h>

#include "pipeline/cli/console.h"
#include "pipeline/cli/depfile.h"
#include "pipeline/cli/report_json.h"
#include "pipeline/cli/supervisor.h"
#include "pipeline/graph.h"
#include "pipeline/guard.h"
#include "pipeline/host.h"
#include "pipeline/memory.h"
#include "pipeline/workers.h"
#include "stages/write/output.h"

namespace profuse::diag {

constexpr Diagnostic depfile_without_output{"depfile-without-output", "name one with -o"};
}  // namespace profuse::diag

namespace profuse::cli {
namespace {

void add_diagnostic(Report& report, Severity severity, Message message) {
  report.diagnostics.push_back({severity, 1, {{no_input, std::move(message)}}});
  if (severity == Severity::error) report.succeeded = false;
}

template <class Step>
void attempt(Report& report, const Step& step) {
  try {
    step();
  } catch (...) {
    add_diagnostic(report, Severity::error, message_of_current_exception());
  }
}

// Fails the job if an output would destroy an input, and clears the path of any side file that would.
void apply(Guard& guard, std::span<const Input> inputs, const MergeOptions& options, SideFiles& side,
           Report& report) {
  guard.add_inputs(inputs, options.binaries);
  for (std::string* path : {&side.report, &side.trace, &side.depfile}) {
    if (!guard.allows(*path)) path->clear();
  }
  attempt(report, [&] { guard.check(); });
}

// Checks before the merge that a side file can be written. If not, it clears the path and throws an Error.
void probe_side_file(std::string& path, MergeOptions& options) {
  if (path.empty()) return;
  const std::string wanted = std::exchange(path, "");
  std::ignore = Output(wanted, Output::Fifo::open_at_commit);
  options.side_files.push_back(path = wanted);
}

void probe_side_files(MergeOptions& options, SideFiles& side) {
  for (std::string* path : {&side.report, &side.trace, &side.depfile}) probe_side_file(*path, options);
  options.side_files.insert(options.side_files.end(), side.dependencies.begin(), side.dependencies.end());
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
  for (const Input& input : options.ageing.current) paths.push_back(input.path);
  paths.insert(paths.end(), report.directories.begin(), report.directories.end());
  paths.insert(paths.end(), options.binaries.paths.begin(), options.binaries.paths.end());
  std::erase(paths, standard_stream);
  std::vector<Message> warnings;
  Output(side.depfile).commit({depfile_text(options.output, paths, warnings)});
  for (Message& warning : warnings) add_diagnostic(report, Severity::warning, std::move(warning));
}

void write_side_files(const MergeOptions& options, const SideFiles& side, Report& report,
                      AbortHandler& abort_handler) {
  const bool has_depfile = !side.depfile.empty() && report.succeeded && options.writes_output;
  if (has_depfile) attempt(report, [&] { write_depfile(options, side, report); });
  if (!side.trace.empty()) attempt(report, [&] { Output(side.trace).commit({timeline_as_json(report)}); });
  abort_handler.hand_over_report();
  if (!side.report.empty()) attempt(report, [&] { Output(side.report).commit({report_as_json(report)}); });
  // Writing the side files may have touched an input directory, so touch the output to keep it up to date.
  if (has_depfile) ::utimensat(AT_FDCWD, options.output.c_str(), nullptr, 0);
}

}  // namespace

Guard guard_outputs(const MergeOptions& options, const SideFiles& side) {
  Guard guard;
  // A dry run writes no result, so the report may go to standard output.
  if (options.writes_output || !is_inherited(options.output))
    guard.add_output(options.output, Guard::Role::result);
  for (const std::string& path : {side.report, side.trace, side.depfile})
    guard.add_output(path, Guard::Role::side_file);
  guard.add_other_reads(side.dependencies);
  for (const Input& profile : options.ageing.current) guard.add_other_reads({&profile.path, 1});
  return guard;
}

Report run_job(MergeOptions& options, SideFiles& side, const std::function<void()>& prepare) {
  Guard guard = guard_outputs(options, side);
  Report report;
  const auto has_failed = [&] { return !report.diagnostics.empty(); };
  apply(guard, options.inputs, options, side, report);
  if (!has_failed()) attempt(report, [&] { probe_side_files(options, side); });
  {
    Progress progress;
    AbortHandler abort_handler(progress, has_failed() ? "" : side.report);
    const Supervisor supervisor(progress, abort_handler);
    if (!has_failed() && prepare) {
      const size_t named = options.inputs.size();
      attempt(report, prepare);
      // Check again even if `prepare` failed, because a list that it did read may name a side file as an
      // input.
      apply(guard, std::span(options.inputs).subspan(named), options, side, report);
    }
    if (!has_failed()) attempt(report, [&] { report = run_merge(options, all_families(), &progress); });
    write_side_files(options, side, report, abort_handler);
  }
  print_diagnostics(report, side.wants_statistics);
  print_summary(report, options.policy.empty_files_are_silent);
  if (side.wants_statistics) print_statistics(report);
  return report;
}

void with_threads_of(const MergeOptions& options, const std::function<void()>& work) {
  Workers(MemoryPlan(options).threads, assumed_processors()).execute(work);
}

}  // namespace profuse::cli
