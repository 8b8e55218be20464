#include "pipeline/cli/drop_in/lcov/settings.h"

#include <cstdlib>

#include <unistd.h>

#include "formats/common/text.h"
#include "pipeline/cli/drop_in/lcov/substitution.h"
#include "pipeline/cli/drop_in/real_tool.h"
#include "pipeline/cli/option_parser.h"
#include "stages/lcov/options.h"
#include "stages/read/loader.h"

namespace profuse::cli {
namespace {

std::string find_lcovrc() {
  std::vector<std::string> paths;
  for (const auto& [variable, name] : {std::pair{"HOME", "/.lcovrc"}, {"LCOV_HOME", "/etc/lcovrc"}}) {
    const char* directory = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): no other thread runs yet
    if (directory != nullptr) paths.push_back(std::string(directory) + name);
  }
  paths.insert(paths.end(), {"/etc/lcovrc", "/usr/local/etc/lcovrc"});
  const auto found =
      std::ranges::find_if(paths, [](const std::string& path) { return ::access(path.c_str(), R_OK) == 0; });
  return found != paths.end() ? *found : "";
}

// lcov 2 finds a pattern anywhere in a path, and lcov 1 only if it is the whole path.
std::string as_whole_path(const std::string& pattern) {
  return is_for_lcov_2() ? '*' + pattern + '*' : pattern;
}

// Every byte but letters and digits becomes an underscore, and the name ends at a comma.
std::string as_lcov_test_name(std::string_view name) {
  const size_t comma = std::min(name.find(','), name.size());
  std::string word(name.substr(0, comma));
  std::ranges::replace_if(word, [](char c) { return std::isalnum(static_cast<u8>(c)) == 0; }, '_');
  return name.substr(comma).starts_with(",diff") ? word + ",diff" : word;
}

// profuse raises none of lcov's other classes of error.
void ignore_errors(std::string_view classes, MergeOptions& options) {
  for (const std::string_view spelt : split(classes, ",")) {
    const std::string_view name = trim(spelt);
    if (name == "corrupt" || name == "format") options.failure_policy.mode = FailureMode::all;
    if (name == "version" || name == "mismatch")
      options.of<lcov::Options>().emit.allows_changed_sources = true;
  }
}

void add_substitution(std::string_view text, lcov::Naming& naming) {
  naming.rewrite_path = [before = naming.rewrite_path,
                         next = parse_substitution(text)](std::string_view path) {
    return next(before ? before(path) : std::string(path));
  };
}

void apply_setting(const std::string& key, const std::string& value, LcovJob& job) {
  static constexpr auto beyond_us = std::to_array<std::string_view>(
      {"case_insensitive", "config_file", "context_script", "criteria_script", "demangle_cpp",
       "erase_functions", "filter", "no_exception_branch", "omit_lines", "resolve_script",
       "unreachable_script", "version_script"});
  auto& own = job.options.of<lcov::Options>();
  const std::map<std::string_view, bool*> switches = {
      {"branch_coverage", &own.emit.writes_branches},
      {"function_coverage", &own.emit.writes_functions},
      {"mcdc_coverage", &own.emit.writes_conditions},
      {"checksum", &own.emit.writes_checksums},
      {"forget_testcase_names", &own.naming.forgets_test_names}};
  const bool is_on = !value.empty() && value != "0";
  if (const auto found = switches.find(key); found != switches.end()) *found->second = is_on;
  if (key == "stop_on_error") job.fails_after_skipping = !is_on;
  if (key == "fail_under_lines") own.minimum[Metric::lines] = parse_percentage(value);
  if (key == "fail_under_branches") own.minimum[Metric::branches] = parse_percentage(value);
  if (key == "include") own.naming.includes.push_back(as_whole_path(value));
  if (key == "exclude") own.naming.excludes.push_back(as_whole_path(value));
  if (key == "substitute") add_substitution(value, own.naming);
  if (key == "ignore_errors") ignore_errors(value, job.options);
  if (is_on && std::ranges::count(beyond_us, key) > 0)
    throw Error(diag::unsupported_option, "profuse does not support lcov's setting {}", key);
}

}  // namespace

bool add_setting(std::string_view text, LcovSettings& settings) {
  constexpr std::string_view old_prefix = "lcov_";
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos) return false;
  const std::string_view key = trim(text.substr(0, equals));
  settings.emplace_back(key.substr(key.starts_with(old_prefix) ? old_prefix.size() : 0),
                        trim(text.substr(equals + 1)));
  return true;
}

LcovSettings read_lcovrc(const std::string& named) {
  LcovSettings settings;
  const std::string path = named.empty() ? find_lcovrc() : named;
  if (path.empty()) return settings;
  for_each_listed(path, {}, [&](std::string_view line) {
    if (!add_setting(line.substr(0, line.find('#')), settings))
      throw Error(diag::unsupported_option, "'{}' is not KEY = VALUE", excerpt(line));
  });
  return settings;
}

bool is_for_lcov_2() {
  static const std::optional<RealTool> tool = find_real_tool("lcov", Search::anywhere);
  return tool && tool->number_after("LCOV version ") >= 2U;
}

void apply_settings(const LcovSettings& settings, LcovJob& job) {
  auto& own = job.options.of<lcov::Options>();
  own.emit.writes_branches = own.emit.writes_conditions = own.emit.writes_checksums = false;
  own.naming.rewrite_test_name = as_lcov_test_name;
  for (const auto& [key, value] : settings) apply_setting(key, value, job);
  job.fails_after_skipping &= !job.options.failure_policy.skips();
  if (job.fails_after_skipping) job.options.failure_policy.mode = FailureMode::all;
}

}  // namespace profuse::cli
