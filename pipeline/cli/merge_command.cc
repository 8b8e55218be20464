#include <algorithm>
#include <cstdlib>

#include "formats/common/text.h"
#include "pipeline/cli/commands.h"
#include "pipeline/cli/common_options.h"
#include "pipeline/cli/console.h"
#include "pipeline/cli/drop_in/llvm_profdata.h"
#include "pipeline/cli/drop_in/supplement.h"
#include "pipeline/cli/run.h"
#include "pipeline/families.h"
#include "pipeline/guard.h"
#include "pipeline/mergers.h"

namespace profuse::diag {
constexpr Diagnostic repeated_standard_input{"repeated-standard-input"};
}  // namespace profuse::diag

namespace profuse::cli {
namespace {

Help merge_help() {
  Help help{
      .name = "merge",
      .synopses = {"[options] INPUT..."},
      .description =
          "Merges profiles of one family, which it finds from their content. An INPUT is a file, a "
          "directory, a tar or zip archive, - for standard input, or @FILE for more arguments. It may be "
          "compressed with zstd, gzip, bzip2 or xz.",
      .examples = {{"Merge every profile in a directory", "profuse merge -o app.profdata profiles/"},
                   {"Count the profiles of a server ten times as much as those of tests",
                    "profuse merge -o app.profdata --weighted-input=10,server/ tests/"},
                   {"Skip up to 1% of bad files, and record what happened",
                    "profuse merge -o app.profdata --max-skipped=1% --report=r.json runs.tar.zst"},
                   {"Merge a store, with older days counting less",
                    "profuse merge -o app.profdata --half-life=7d store/"},
                   {"Merge an eighth of the inputs, for a later merge to finish",
                    "profuse merge -o part0 --partial --shard=0/8 profiles/"}}};
  for (const Family& family : all_families()) help.families.push_back(family.summary);
  return help;
}

struct Request {
  MergeOptions options;
  SideFiles side{};
  InputOptions inputs{};
  std::vector<OptionParser::ListFile> option_files{};
  bool wants_input_list = false;
};

void parse_shard(Text text, Selection& selection) {
  const std::vector<std::string_view> parts = split(text, "/");
  const std::optional<u64> shard = parse_number(parts.front());
  const std::optional<u64> shards = parse_number(parts.back());
  if (parts.size() != 2 || !shard || !shards || *shard >= *shards)
    throw Error(diag::invalid_value, "'{}' is not I/N, with I from 0 to N-1", text);
  selection.shard = *shard;
  selection.shards = *shards;
}

void parse_loss_limit(Text text, FailurePolicy& failure_policy) {
  failure_policy.max_files.reset();
  failure_policy.max_percent.reset();
  if (text.ends_with('%')) {
    failure_policy.max_percent = parse_percentage(text);
  } else {
    failure_policy.max_files = parse_in_range(text, 0, saturated);
  }
}

void declare_inputs(OptionParser& table, Request& request) {
  OptionGroup group = table.group("Input and output", ActsOn::job);
  declare_output(group, request.options.output);
  request.inputs.declare(group, request.options);
  group.flag("dump-input-file-list", request.wants_input_list,
             "print the inputs as WEIGHT,FILE, and merge nothing");
  declare_selectors(group, request.options);
}

void declare_ageing(OptionParser& table, Ageing& ageing) {
  OptionGroup group = table.group("Ageing, for inputs from a store", ActsOn::result);
  group.value(
      "half-life", "PERIOD", [&](Text text) { ageing.half_life = parse_period(text); },
      "halve a day's weight for each PERIOD of its age, such as 7d");
  group.value(
      "window", "DAYS", [&](Text text) { ageing.window = parse_days(text); },
      "leave out the days that are this old or older, such as 30d");
  group.value(
      "as-of", "DATE", [&](Text text) { ageing.as_of = parse_date(text); },
      "count ages from DATE, and leave out later days (default: the newest day among the inputs)");
  group.repeatable(
      "current", "PROFILE", [&](Text path) { ageing.current.push_back({path}); },
      "drop the records that the build of PROFILE no longer has, and scale a function that existed on only "
      "some "
      "days as if it had existed on all");
}

void declare_unattended_use(OptionParser& table, Request& request) {
  MergeOptions& options = request.options;
  OptionGroup reports = table.group("Bad files and reports", ActsOn::job);
  reports.choice<FailureMode>(
      "failure-mode", "MODE",
      {{"any", FailureMode::any}, {"all", FailureMode::all}, {"warn", FailureMode::warn}},
      [&](FailureMode mode) { options.failure_policy.mode = mode; },
      "fail if any input is bad (default), only if all are, or never (warn)");
  Option& max_skipped =
      table.group("Bad files and reports", ActsOn::result)
          .value(
              "max-skipped", "N|P%", [&](Text text) { parse_loss_limit(text, options.failure_policy); },
              "skip bad and empty files, but fail above N of them, or P% of the files or bytes");
  // A partial merge then skips bad files, and the last merge enforces the limit.
  max_skipped.serves_partial = [](Text /*limit*/) { return true; };
  reports.value(
      "report", "FILE", [&](Text path) { request.side.report = path; },
      "write the outcome as JSON, on failure too");
  reports.flag("report-inputs", options.lists_merged_files, "list every merged input in the report");
  reports.flag(
      "dry-run", [&](bool is_dry) { options.writes_output = !is_dry; },
      "check everything, but write no profile");
  reports.flag("stats", request.side.wants_statistics,
               "print sizes, throughput, memory and the time in each stage");
  reports.value(
      "trace", "FILE", [&](Text path) { request.side.trace = path; },
      "write a timeline of the stages, which Perfetto opens");

  table.group("Input and output", ActsOn::job)
      .flag("trust-build-id", options.trusts_build_ids,
            "read only the counters and values of a raw profile whose build id, header and size are those "
            "of one that was checked in full; any other file is checked as usual");

  OptionGroup splitting = table.group("Splitting the work", ActsOn::job);
  splitting.flag(
      "partial", [&](bool is_partial) { options.product = is_partial ? Product::partial : Product::profile; },
      "write a partial merge, which a later merge takes as an input with the same result");
  splitting.value(
      "shard", "I/N", [&](Text text) { parse_shard(text, options.selection); },
      "take share I, from 0, of N stable shares of the inputs");
  splitting.value(
      "depfile", "FILE", [&](Text path) { request.side.depfile = path; },
      "write what the output depends on, for Make or Ninja");
}

void declare_merge_options(OptionParser& table, Request& request) {
  declare_inputs(table, request);
  declare_ageing(table, request.options.ageing);
  declare_unattended_use(table, request);
  declare_family_options(table, request.options, Command::merge);
  declare_resources(table, request.options);
  refuse_llvm_merge_options(table);
  table.mark_common({{"input-files", "read the names of inputs from LIST"},
                     {"weighted-input", "multiply the counts of FILE by W"},
                     {"roots", "each child of DIR is a tree of .gcda files"},
                     {"max-skipped", "skip up to N bad files, or P% of them"},
                     {"report", "write the outcome as JSON"},
                     {"stats", "print sizes, times and memory"},
                     {"num-threads", "use N threads (default: all processors)"}});
}

// Collects every file that the command line itself names, so that they are guarded before anything can fail.
void gather_named_files(const Arguments& named, Request& request) {
  std::vector<Input>& inputs = request.options.inputs;
  std::vector<std::string>& dependencies = request.side.dependencies;
  for (const std::string& path : named) inputs.push_back({path});
  inputs.insert(inputs.end(), request.inputs.weighted.begin(), request.inputs.weighted.end());
  dependencies.insert(dependencies.end(), request.inputs.lists.begin(), request.inputs.lists.end());
  for (const OptionParser::ListFile& file : request.option_files) dependencies.push_back(file.path);
  if (const std::string& path = supplement_path(request.options); !path.empty()) dependencies.push_back(path);
}

// Reads the files that the options name.
void prepare(Request& request, const Invocation& invocation) {
  std::vector<Input>& inputs = request.options.inputs;
  const std::vector<std::string>& dependencies = request.side.dependencies;
  request.inputs.read_lists(request.options);
  read_option_files(request.option_files, request.options);
  const auto readers = std::ranges::count(inputs, standard_stream, &Input::path) +
                       std::ranges::count(request.options.ageing.current, standard_stream, &Input::path) +
                       std::ranges::count(dependencies, standard_stream);
  if (readers > 1)
    throw Error(diag::repeated_standard_input, "standard input is named twice, but can be read only once");
  if (inputs.empty() && !request.inputs.lists.empty() && request.options.product != Product::partial) {
    throw Error(diag::no_inputs, "{}: no input files specified: the list is empty",
                request.inputs.lists.front());
  }
  if (invocation.check_inputs) invocation.check_inputs(request.options);
}

void print_input_list(Request& request) {
  const SideFiles& side = request.side;
  MergeOptions& options = request.options;
  options.side_files = side.dependencies;
  options.side_files.insert(options.side_files.end(), {side.report, side.trace, side.depfile});
  // Run the guard too: a driver that hands the list to other hosts can only find out here what this merge
  // would refuse or skip.
  options.writes_output = false;
  Guard guard = guard_outputs(options, side);
  guard.add_inputs(options.inputs, options.binaries);

  guard.check();
  Diagnostics diagnostics;
  std::string lines;
  Listing listing;
  with_threads_of(options, [&] { listing = list_guarded(options, diagnostics); });
  const bool marks_roots =
      listing.has_root_files && std::ranges::none_of(listing.files, [](const Input& input) {
        return is_named_as_profile(all_families(), input.path);
      });
  for (const Input& input : listing.files) {
    if (input.is_archive_of_roots())
      throw Error(diag::usage, "{}: a list cannot say that the children of an archive are roots", input.path);
    lines += fmt::format("{},{}\n", spell(input.weight),
                         marks_roots || input.has_roots ? input.path_with_root() : input.path);
  }
  Report report;
  report.diagnostics = diagnostics.groups();
  print_diagnostics(report, false);
  print_output(lines);
}

}  // namespace

int merge_command(const Invocation& invocation) {
  Request request{invocation.defaults};
  request.side.dependencies = invocation.response_files;
  OptionParser table;
  declare_merge_options(table, request);
  const std::optional<Arguments> named = invocation.parse(table, merge_help());
  if (!named) return EXIT_SUCCESS;
  MergeOptions& options = request.options;
  options.given = table.given();
  request.option_files = table.list_files();
  if (invocation.finish_options) invocation.finish_options(options);
  if (!options.policy.foreign_options_are_warnings) warn_of_idle_llvm_options(table);
  if (options.lists_merged_files && request.side.report.empty())
    throw Error(diag::usage, "--report-inputs needs --report");
  gather_named_files(*named, request);
  if (request.wants_input_list) {
    prepare(request, invocation);
    print_input_list(request);
    return EXIT_SUCCESS;
  }
  return exit_status(run_job(request.options, request.side, [&] {
    prepare(request, invocation);
    read_supplement(options);
  }));
}

}  // namespace profuse::cli
