// lcov's command line, as far as profuse does its work.
#pragma once

#include "pipeline/cli/drop_in/lcov/settings.h"
#include "pipeline/cli/response_files.h"

namespace profuse::cli {

struct LcovRequest {
  enum class Operation : u8 { none, add, extract, remove, summary };

  Operation operation = Operation::none;
  std::vector<std::string> tracefiles;
  std::string output{standard_stream};
  std::string config_file;
  LcovSettings settings;  // of --rc, and then of the options
  unsigned threads = 0;
  bool is_quiet = false;
};

// Returns nothing after printing the help or the version. Throws an Error for an option that profuse lacks.
std::optional<LcovRequest> parse_lcov_command_line(const Arguments& arguments);

}  // namespace profuse::cli
