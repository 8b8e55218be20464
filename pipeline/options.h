// Everything that a merge can be told.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/common/limits.h"
#include "stages/bolt/emit.h"
#include "stages/common/kernels.h"
#include "stages/inspect/inspection.h"
#include "stages/instr/emit.h"
#include "stages/merge/budget.h"
#include "stages/read/decompress.h"
#include "stages/read/inputs.h"
#include "stages/sample/emit.h"
#include "stages/sample/normalise/symbols.h"

namespace profuse::diag {
inline constexpr Diagnostic no_inputs{"no-inputs", "name files or directories, or - for standard input"};
}  // namespace profuse::diag

namespace profuse {

namespace family_name {
inline constexpr std::string_view instr = "LLVM instrumentation";
inline constexpr std::string_view bolt = "BOLT";
inline constexpr std::string_view sample = "AutoFDO sampling";
}  // namespace family_name

// An option that was given, and that only some families have a use for.
struct FamilyOption {
  std::string option;
  std::vector<std::string_view> families;
};

enum class FailureMode : u8 { any, all, warn };

// How much a job may lose.
struct FailurePolicy {
  // Whether the job goes on without a bad file.
  [[nodiscard]] bool skips() const { return mode ? mode != FailureMode::any : most_files || most_percent; }

  std::optional<FailureMode> mode{};
  std::optional<u64> most_files{};
  std::optional<double> most_percent{};
};

// The ways in which a drop-in command differs from `profuse merge` for the sake of the tool's callers.
struct Policy {
  bool reads_output_in_directory = false;  // an output that an input directory holds is an input too
  bool bad_files_are_warnings = false;     // they still fail the job, with one error at the end
  bool empty_files_are_silent = false;
  bool allows_empty_result = false;           // unless every input is bad
  bool foreign_options_are_warnings = false;  // those that the inputs' family has no use for
  // If bad files are skipped and any input is of this family, the inputs of other families count as bad
  // files.
  std::string_view preferred_family{};
};

enum class Product : u8 { profile, partial, inspection };

struct MergeOptions {
  std::vector<Input> inputs;  // files, directories and archives
  Selection selection;
  FailurePolicy failure_policy;
  Policy policy;

  std::string output{standard_stream};
  std::vector<std::string> side_files;  // reports and lists, which are no inputs where a directory holds them
  Product product = Product::profile;
  bool writes_output = true;
  bool wants_timeline = false;

  unsigned threads = 0;  // 0 for as many as the process may use
  const Kernels* kernels = &available_kernels().front();
  std::optional<u64> max_memory;
  Budgets budgets;
  Limits limits;
  u64 expansion_limit = SizeLimit().expanded;

  std::string_view only_family;  // if set, files of any other are bad
  std::vector<FamilyOption> family_options;
  std::vector<std::string> final_options;  // those given that act only when a profile is written

  // For each input.
  BinarySearch binaries;
  instr::CorrelationKind correlation = instr::CorrelationKind::any;
  Remapping remapping;
  sample::PathPrefixes path_prefixes;
  bool drops_cut_fdata_line = false;
  bool skips_bad_functions = false;
  bool marks_flow_sensitive = false;
  bool scale_discriminators = false;

  // For the result.
  instr::EmitOptions instr;
  bolt::EmitOptions bolt;
  sample::EmitOptions sample;
  InspectOptions inspect;
};

}  // namespace profuse
