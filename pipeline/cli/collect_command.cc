#include <cstdlib>

#include "formats/common/text.h"
#include "pipeline/cli/commands.h"
#include "pipeline/cli/common_options.h"
#include "pipeline/cli/console.h"
#include "pipeline/cli/signals.h"
#include "pipeline/families.h"
#include "pipeline/store/private_spool.h"
#include "pipeline/store/watch.h"
#include "stages/read/loader.h"
#include "stages/read/store_layout.h"

namespace profuse::diag {
constexpr Diagnostic command_left_no_profile{
    "command-left-no-profile",
    "check that its programs are built to write profiles, and get its environment"};
constexpr Diagnostic future_date{"future-date", "if that is a mistake, delete the day's file from the store"};
}  // namespace profuse::diag

namespace profuse::cli {
namespace {

Help collect_help() {
  return {
      .name = "collect",
      .synopses = {"--store=DIR [options] SPOOL...", "--store=DIR [options] -- COMMAND..."},
      .description =
          "Adds each finished profile in the spools to a store, exactly once, and deletes it. A SPOOL is a"
          " directory, a file or an archive. With a command, it collects the profiles that the command "
          "writes, and exits with its status. `profuse merge DIR` gives the sum of everything that was "
          "collected.",
      .examples = {
          {"Collect the profiles of a test suite as it runs", "profuse collect --store=store -- make check"},
          {"Keep a directory drained, and the last 30 days in the store",
           "profuse collect --store=store --retain=30d --watch /var/spool/profiles"},
          {"Add a CI job's archive, which counts once even if the job is retried",
           "profuse collect --store=store --keep --id=job-4711 profiles.tar.zst"}}};
}

// A command's spool is shrunk often, which is cheap. Any other is only ever committed.
constexpr collect::Pace command_pace{std::chrono::seconds(10), u64{16} << 20U};
constexpr collect::Pace watch_pace{std::chrono::seconds(1), u64{96} << 20U};

void declare_collecting(OptionParser& table, collect::CollectOptions& options) {
  constexpr u64 longest_quiet_period = 86'400;
  OptionGroup group = table.group("The store", ActsOn::job);
  group.value(
      "store", "DIR", [&](Text path) { options.store = path; }, "the store, which is made if need be");
  group.value(
      "date", "DATE", [&](Text text) { options.date = parse_date(text); },
      "the day of the profiles, as YYYY-MM-DD (default: today, in UTC)");
  group.value(
      "id", "NAME", [&](Text name) { options.id = name; },
      "count nothing if the store already has a batch of this name");
  group.value(
      "retain", "DAYS", [&](Text text) { options.retention = parse_days(text); },
      "remove the days that are this old or older, such as 30d");
  OptionGroup spools = table.group("The spools", ActsOn::job);
  spools.flag("keep", options.keeps_inputs, "read the files where they are, and delete none");
  spools.flag("watch", options.watches, "keep collecting until SIGINT or SIGTERM");
  spools.value(
      "quiet-period", "SECONDS",
      [&](Text text) {
        options.quiet_period = std::chrono::seconds(parse_in_range(text, 0, longest_quiet_period));
      },
      "where writers cannot be seen, a file is finished once it is this old (default: 10)");
}

void check_request(const collect::Collector& collector, bool has_spools, bool has_command) {
  const collect::CollectOptions& options = collector.options;
  const auto require = [](bool holds, const char* cause) {
    if (!holds) throw Error(diag::usage, "{}", cause);
  };
  require(!options.store.empty(), "collect needs --store=DIR");
  require(has_spools != has_command, "collect takes either spools, or -- and a command");
  require(!has_command ||
              !(options.watches || options.keeps_inputs || collector.context.options.selection.has_filters()),
          "--watch, --keep, --include and --exclude are for spools, not for a command");
  require(!options.watches || options.id.empty(), "--id names one batch, but --watch makes many");
  require(!options.watches || !options.keeps_inputs,
          "--watch with --keep would count each file again and again");
}

// A file that is missing may be in the batch folder of a run that was interrupted, or may have been collected
// by an earlier attempt with the same id.
collect::Spool checked_spool(const std::string& path, const collect::CollectOptions& options) {
  const bool watches = options.watches;
  const std::optional<struct stat> status = status_of(path, STDIN_FILENO);
  const int code = errno;
  collect::Spool spool = collect::Spool::named(path);
  if (path == standard_stream ||
      (status && !S_ISDIR(status->st_mode) && (watches || !S_ISREG(status->st_mode))))
    throw Error(diag::usage, "{}: a spool must be a directory{}", path, watches ? "" : " or a regular file");
  collect::check_is_no_store(spool);
  const auto was_taken = [&] {
    return !collect::find_batch_folders(spool).empty() ||
           (!options.id.empty() && collect::Store(options.store).find_receipt(options.id));
  };
  if (!status && (watches || !was_taken()))
    throw Error(diag::missing_file, "{}: {}; a spool must exist, though it may be empty", path,
                describe_errno(code));
  return spool;
}

// Strays stay where the command would put them, if the store is for other profiles. A store that cannot be
// read is reported by the first round that has something for it.
Environment environment_for(collect::PrivateSpool& own, const collect::Path& store) {
  collect::Collector& collector = own.collector();
  try {
    collect::learn_traits(collect::Store(store), collector.context);
  } catch (const Error&) {
    collector.context.traits.clear();
  }
  Environment variables = {{"PROFUSE_SPOOL", own.spool().directory}};
  for (const Family& family : all_families()) {
    if (family.point_at_spool != nullptr &&
        (family.stray.empty() || !collector.is_for_other_family(family.name)))
      variables.merge(family.point_at_spool(own.spool().directory));
  }
  return variables;
}

// Whatever becomes of the collecting, the command runs to its end.
int collect_from_command(const collect::Collector& owner, const Arguments& command, const bool& has_failed) {
  for (const Family& family : all_families()) {
    if (family.point_at_spool != nullptr) family.point_at_spool(absolute(owner.options.store));
  }
  collect::PrivateSpool own = collect::PrivateSpool::make(owner);
  const std::array spools = {own.spool()};
  Child child(command, environment_for(own, owner.options.store));
  try {
    collect::watch(own.collector(), spools, command_pace, signal_wakeup(), [&] { return child.has_ended(); });
  } catch (...) {
    print_error(message_of_current_exception());
  }
  const int status = child.wait();
  try {
    // CI retries a job that was cancelled, and the id must be free for that run.
    if (status == 0 || !stop_was_asked()) own.seal(owner.options.id);
    own.collector().collect_last(spools);
    own.close(collect::Store(owner.options.store));
  } catch (...) {
    print_error(message_of_current_exception());
    return status != 0 ? status : EXIT_FAILURE;
  }
  if (own.collector().context.merged == 0 && status == 0 && !has_failed)
    print_warning(Message(diag::command_left_no_profile, "no profile of the command was collected"));
  return status == 0 && has_failed ? EXIT_FAILURE : status;
}

}  // namespace

int collect_command(const Invocation& invocation) {
  bool has_failed = false;
  const auto print = [&](const Report& report) {
    print_diagnostics(report, false);
    has_failed |= std::ranges::count(report.diagnostics, Severity::error, &DiagnosticGroup::severity) > 0;
  };
  collect::Collector collector{{}, {invocation.defaults, {}, print}};
  MergeOptions& reading = collector.context.options;
  OptionParser table;
  declare_collecting(table, collector.options);
  OptionGroup filters = table.group("The spools", ActsOn::job);
  Arguments with_roots;
  filters.repeatable(
      "roots", "DIR",
      [&](Text path) {
        with_roots.push_back(path);
        choose_roots(reading);
      },
      "a spool, each of whose children is a root of .gcda files");
  declare_filters(filters, reading.selection);
  declare_selectors(filters, reading);
  declare_input_options(table, reading);
  declare_resources(table, reading);
  table.mark_common({{"store", "the store, which is made if need be"},
                     {"date", "the day of the profiles (default: today, in UTC)"},
                     {"id", "name the batch, so that a retry does not count twice"},
                     {"retain", "remove the days that are this old, such as 30d"},
                     {"keep", "delete no file"},
                     {"watch", "keep collecting until SIGINT or SIGTERM"},
                     {"exclude", "leave the files that match alone"}});
  const std::optional<Arguments> named = invocation.parse(table, collect_help());
  if (!named) return EXIT_SUCCESS;
  const bool watches = collector.options.watches;
  check_request(collector, !named->empty() || !with_roots.empty(), !invocation.command.empty());
  // East of Greenwich it may already be tomorrow.
  if (collector.options.day() > today() + std::chrono::days(1))
    print_warning(Message(diag::future_date,
                          "{} is in the future, and a merge counts ages from the newest day",
                          spell(collector.options.day())));
  // These must outlive a batch that is too large.
  if (watches || !invocation.command.empty()) reading.abort_for_memory = nullptr;
  reading.given = table.given();
  read_option_files(table.list_files(), reading);
  collector.context.rejected = collector.options.store / store_layout::rejected;
  if (!invocation.command.empty()) return collect_from_command(collector, invocation.command, has_failed);

  std::vector<collect::Spool> spools;
  for (const std::string& path : *named) spools.push_back(checked_spool(path, collector.options));
  for (const std::string& path : with_roots) {
    spools.push_back(checked_spool(path, collector.options));
    spools.back().has_roots = true;
    if (!spools.back().only.empty())
      throw Error(diag::usage, "{}: --roots takes only a directory here", path);
  }
  if (watches) {
    catch_stop_signals();
    collect::watch(collector, spools, watch_pace, signal_wakeup(), stop_was_asked);
  }
  collector.collect_last(spools);
  return has_failed && !watches ? EXIT_FAILURE : EXIT_SUCCESS;
}

}  // namespace profuse::cli
