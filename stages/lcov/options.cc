#include "stages/lcov/options.h"

namespace profuse::lcov {

void declare_options(OptionTable& table, FamilySettings& settings, Command command) {
  if (command == Command::overlap || command == Command::order) return;
  auto& options = settings.of<Options>();
  Naming& naming = options.naming;
  declare_path_prefixes(table, naming.path_prefixes);

  OptionGroup group = table.group("Tracefiles", command == Command::merge ? ActsOn::result : ActsOn::job);
  group.repeatable(
      "include-source", "GLOB", [&](Text glob) { naming.includes.push_back(glob); },
      "keep only the source files whose whole path matches; * also matches slashes");
  group.repeatable(
      "exclude-source", "GLOB", [&](Text glob) { naming.excludes.push_back(glob); },
      "leave out the source files whose whole path matches");
  if (command == Command::diff) return;
  declare_minimum_coverage(group, options.minimum);
  if (command == Command::show) return;

  Option& forgetting =
      group.flag("forget-test-names", naming.forgets_test_names, "add up the sections of all test names");
  forgetting.serves_partial = [](Text /*value*/) { return true; };
  group.choice<bool>(
      "lcov-version", "N", {{"1", true}, {"2", false}},
      [&](bool is_first) { options.emit.is_version_1 = is_first; },
      "with 1, write only what lcov 1.x and its genhtml read (default: 2, which keeps all that the inputs "
      "have)");
  group.flag("allow-changed-sources", options.emit.allows_changed_sources,
             "merge inputs whose checksums or versions of a source file differ");
}

}  // namespace profuse::lcov
