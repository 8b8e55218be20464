// Everything that a merge can be told.
#pragma once

#include <string>
#include <vector>

#include "formats/common/limits.h"
#include "stages/common/kernels.h"
#include "stages/emit/bolt.h"
#include "stages/emit/instr.h"
#include "stages/emit/sample.h"
#include "stages/normalise/sample_symbols.h"
#include "stages/read/inputs.h"
#include "stages/read/loader.h"

namespace profuse {

namespace family_name {
inline constexpr std::string_view instr = "LLVM instrumentation";
inline constexpr std::string_view bolt = "BOLT";
inline constexpr std::string_view sample = "AutoFDO sampling";
}  // namespace family_name

// An option that was given, and that only one family has a use for.
struct FamilyOption {
  std::string option;
  std::string_view family;
};

// In bytes. Beyond these, a job holds its result, and a file or two for each thread.
struct Budgets {
  u64 shared_cache = u64{512} << 20U;  // what was decoded once for many files
  u64 local_sums = u64{64} << 20U;     // each thread's maps
};

struct MergeOptions {
  std::vector<Input> inputs;  // files and directories
  std::string output{standard_stream};
  unsigned threads = 0;  // 0 for as many as the process may use
  const Kernels* kernels = &available_kernels().front();
  Budgets budgets;
  Limits limits;
  u64 expansion_limit = default_expansion_limit;

  std::string_view only_family;  // if set, files of any other are errors
  std::vector<FamilyOption> family_options;
  BinarySearch binaries;
  instr::CorrelationKind correlation = instr::CorrelationKind::any;
  Remapping remapping;
  instr::EmitOptions instr;
  bolt::EmitOptions bolt;
  sample::Renaming sample_renaming;
  bool scale_discriminators = false;
  sample::EmitOptions sample;
};

}  // namespace profuse
