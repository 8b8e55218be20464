#include "pipeline/cli/drop_in/lcov/command_line.h"

#include <set>

#include "formats/common/text.h"
#include "pipeline/cli/commands.h"
#include "pipeline/cli/common_options.h"

namespace profuse::cli {
namespace {

using Operation = LcovRequest::Operation;

constexpr const char* lcov_usage =
    R"(Usage: lcov [options] (-a FILE... | -e FILE PATTERN... | -r FILE PATTERN... | --summary FILE...)

This is profuse, standing in for lcov: it adds, filters and sums up tracefiles. Capturing and all
else goes to the next lcov on PATH. For weights, archives and reports, see `profuse merge --help`.
)";

// These only concern capturing. Scripts pass them to every call.
constexpr auto idle_with_value = std::to_array<std::string_view>(
    {"b", "base-directory", "compat", "d", "directory", "gcov-tool", "t", "test-name"});
constexpr auto idle_flags =
    std::to_array<std::string_view>({"compat-libtool", "f", "follow", "no-compat-libtool", "no-recursion"});

// lcov's other options, as far as they make an abbreviation of ours ambiguous.
constexpr auto others_of_lcov = std::to_array<std::string_view>({"capture",      "convert-filenames",
                                                                 "debug",        "diff",
                                                                 "external",     "filter",
                                                                 "from-package", "initial",
                                                                 "intersect",    "kernel-directory",
                                                                 "memory",       "no-external",
                                                                 "no-markers",   "omit-lines",
                                                                 "path",         "profile",
                                                                 "strip",        "subtract",
                                                                 "tempdir",      "to-package",
                                                                 "verbose"});

std::optional<Option::Kind> find_idle_lcov_option(std::string_view name) {
  if (std::ranges::count(idle_flags, name) > 0) return Option::Kind::flag;
  return std::ranges::count(idle_with_value, name) > 0 ? std::optional(Option::Kind::value) : std::nullopt;
}

// Perl's Getopt::Long takes any letter case, and any start of a name that no other name has.
std::string complete_lcov_option(std::string_view typed, const OptionTable& table) {
  const std::string name = in_lower_case(typed);
  std::set<std::string_view> fitting;
  const auto consider = [&](std::string_view known) {
    if (known.starts_with(name)) fitting.insert(known);
  };
  for (const Option& option : table.options) consider(option.name());
  std::ranges::for_each(idle_with_value, consider);
  std::ranges::for_each(idle_flags, consider);
  std::ranges::for_each(others_of_lcov, consider);
  return name.size() > 1 && fitting.size() == 1 ? std::string(*fitting.begin()) : name;
}

// The number after -j may be left out, and a bare -a may stand before other options.
Arguments with_every_value(const Arguments& arguments) {
  Arguments complete;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    const std::string_view next = i + 1 < arguments.size() ? std::string_view(arguments[i + 1]) : "-";
    const bool lacks_number = (word == "-j" || word == "--parallel") && !parse_number(next);
    const bool lacks_file =
        (word == "-a" || word == "--add-tracefile") && next.starts_with('-') && next != "-";
    complete.push_back(word);
    if (lacks_number) complete.back() += "=0";
    if (lacks_file) complete.back() += "=";
  }
  return complete;
}

void declare_operations(OptionParser& table, LcovRequest& request) {
  OptionGroup group = table.group("Operations", ActsOn::job);
  const auto declare = [&](const char* names, Operation operation, const char* help) {
    const auto take = [&request, operation](Text path) {
      if (request.operation != Operation::none && request.operation != operation)
        throw Error(diag::usage, "only one of -a, -e, -r and --summary may be given");
      request.operation = operation;
      request.tracefiles.push_back(path);
    };
    group.repeatable(names, "FILE", take, help);
  };
  declare("add-tracefile,a", Operation::add, "add up these tracefiles");
  declare("extract,e", Operation::extract, "keep the source files that match a PATTERN");
  declare("remove,r", Operation::remove, "leave out the source files that match a PATTERN");
  declare("summary", Operation::summary, "print the totals");
}

// Each of these options stands for a setting, and overrides --rc.
void declare_settings(OptionGroup& group, LcovSettings& settings) {
  const auto flag = [&](const char* name, const char* key, const char* value, const char* help) {
    group.flag(
        name,
        [&settings, key, value](bool is_set) {
          if (is_set) settings.emplace_back(key, value);
        },
        help);
  };
  const auto option = [&](const char* name, const char* value_name, const char* key, const char* help) {
    group.repeatable(
        name, value_name, [&settings, key](Text value) { settings.emplace_back(key, value); }, help);
  };
  flag("branch-coverage", "branch_coverage", "1", "keep branches");
  flag("no-branch-coverage", "branch_coverage", "0", "leave them out (default)");
  flag("function-coverage", "function_coverage", "1", "keep functions (default)");
  flag("no-function-coverage", "function_coverage", "0", "leave them out");
  flag("mcdc-coverage", "mcdc_coverage", "1", "keep MC/DC");
  flag("checksum", "checksum", "1", "keep the checksums of lines");
  flag("no-checksum", "checksum", "0", "leave them out (default)");
  flag("forget-test-names", "forget_testcase_names", "1", "add up the sections of all test names");
  flag("keep-going", "stop_on_error", "0", "skip bad files, and then exit with 1");
  option("include", "PATTERN", "include", "keep only the source files that match");
  option("exclude", "PATTERN", "exclude", "leave out the source files that match");
  option("substitute", "s#A#B#", "substitute", "rewrite the paths of source files");
  option("ignore-errors", "CLASSES", "ignore_errors",
         "corrupt or format: skip bad files; version or mismatch: merge changed sources");
  option("fail-under-lines", "P", "fail_under_lines",
         "exit with 1 if less than P percent of the lines are hit");
  option("fail-under-branches", "P", "fail_under_branches", "the same for branches");
}

void declare_lcov_options(OptionGroup& group, LcovRequest& request) {
  group.value(
      "output-file,o", "FILE", [&](Text path) { request.output = path; },
      "where to write the result (default: standard output)");
  group.flag("quiet,q", request.is_quiet, "print no progress and no totals");
  group.value(
      "config-file", "FILE", [&](Text path) { request.config_file = path; },
      "read this in the place of lcovrc");
  group.repeatable(
      "rc", "KEY=VALUE",
      [&](Text text) {
        if (!add_setting(text, request.settings))
          throw Error(diag::invalid_value, "'{}' is not KEY=VALUE", text);
      },
      "override a setting of lcovrc");
  group.value(
      "parallel,j", "N", [&](Text text) { request.threads = parse_thread_count(text); },
      "use N threads (default: all processors)");
}

}  // namespace

std::optional<LcovRequest> parse_lcov_command_line(const Arguments& arguments) {
  LcovRequest request;
  LcovSettings of_options;
  OptionParser table;
  declare_operations(table, request);
  OptionGroup group = table.group("Options", ActsOn::job);
  declare_lcov_options(group, request);
  declare_settings(group, of_options);
  table.dialect.version_text = "lcov: LCOV version 1.16 compatible\n" + version_text();
  table.dialect.may_be_empty = {{"add-tracefile"}};
  table.dialect.way_past_faults =
      "--ignore-errors corrupt skips bad files, and --ignore-errors version merges changed sources";
  table.dialect.find_ignored = find_idle_lcov_option;
  table.dialect.complete = [&](const std::string& name) { return complete_lcov_option(name, table); };
  const Arguments complete = with_every_value(arguments);
  const std::optional<Arguments> others = table.parse_or_explain(complete, {.description = lcov_usage});
  if (!others) return std::nullopt;

  const auto is_bare_add = [](const std::string& word) {
    return word == "-a=" || word == "--add-tracefile=";
  };
  if (request.operation == Operation::none && std::ranges::any_of(complete, is_bare_add))
    request.operation = Operation::add;
  if (request.operation == Operation::none)
    throw Error(diag::unknown_command, "profuse does only -a, -e, -r and --summary");
  for (const std::string& word : *others) {
    if (request.operation == Operation::extract) {
      of_options.emplace_back("include", word);
    } else if (request.operation == Operation::remove) {
      of_options.emplace_back("exclude", word);
    } else {
      request.tracefiles.push_back(word);
    }
  }
  request.settings.insert(request.settings.end(), of_options.begin(), of_options.end());
  return request;
}

}  // namespace profuse::cli
