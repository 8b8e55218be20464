// The options for tracefiles.
#pragma once

#include "formats/lcov/writer.h"
#include "stages/common/path_prefixes.h"
#include "stages/family.h"

namespace profuse::lcov {

inline constexpr std::string_view family_name = "lcov coverage";

// What becomes of the path and the test name of a section.
struct Naming {
  // These are applied to a tracefile in this order, and not to a partial merge.
  std::function<std::string(std::string_view)> rewrite_path{};
  PathPrefixes path_prefixes{};
  std::function<std::string(std::string_view)> rewrite_test_name{};

  // These act on the result. They are applied as each input is read, so that what they drop takes no memory.
  bool forgets_test_names = false;
  std::vector<std::string> includes{};  // patterns for whole paths, with * and ?
  std::vector<std::string> excludes{};
};

struct EmitOptions {
  Style style = Style::lcov;
  bool is_version_1 = false;
  bool allows_changed_sources = false;
  bool writes_functions = true;
  bool writes_branches = true;
  bool writes_conditions = true;
  bool writes_checksums = true;
  bool is_quiet = false;  // what these leave out is only a detail
};

struct Options {
  Naming naming;
  EmitOptions emit;
  MinimumCoverage minimum;
};

void declare_options(OptionTable& table, FamilySettings& settings, Command command);

}  // namespace profuse::lcov
