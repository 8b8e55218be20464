#include "pipeline/cli/drop_in/llvm/merge.h"

#include "pipeline/cli/drop_in/llvm/shadowed_tool.h"
#include "pipeline/cli/drop_in/supplement.h"
#include "stages/instr/options.h"
#include "stages/sample/options.h"

namespace profuse::cli {
namespace {

// `profuse merge` has none of these limits, but a script may count on being refused.
void check_supplement(const MergeOptions& options) {
  if (supplement_path(options).empty()) return;
  const auto refuse_if = [](bool is_wrong, std::string_view part) {
    if (is_wrong) {
      throw Error(diag::usage,
                  "under this name, samples correct one unweighted instrumentation profile, into a file")
          .in_part(part);
    }
  };
  refuse_if(options.only_family == sample::family_name, "supplemented kind");
  refuse_if(options.output == standard_stream, "supplemented output");
  refuse_if(options.inputs.size() != 1, "supplemented inputs");
  refuse_if(options.inputs.front().weight.numerator != 1, "supplemented weight");
}

}  // namespace

int llvm_merge_command(const Invocation& common) {
  Invocation invocation = common;
  invocation.defaults.of<sample::Options>().emit.keeps_flat_marks = false;
  bool wants_gcc = false;
  invocation.adapt_parser = [&](OptionParser& table) {
    common.adapt_parser(table);
    table.group("Sample profiles", ActsOn::job)
        .flag("gcc", wants_gcc, "always fails, as in llvm-profdata; see --gcov-version");
  };
  invocation.finish_options = [&](MergeOptions& options) {
    common.finish_options(options);
    if (wants_gcc)
      throw Error(diag::usage, "for GCC's AutoFDO, pass --gcov-version instead of --gcc").in_part("--gcc");
    // llvm-profdata accepts an empty file as an instrumentation profile, but not as a sample profile. It
    // stops at the first bad sample profile, but under --failure-mode=all never fails for other files.
    static constexpr std::array<std::string_view, 3> not_samples = {"unrecognized-format", "wrong-family",
                                                                    "coverage-file"};
    const bool is_of_samples = options.only_family == sample::family_name;
    options.policy.allows_empty_result = options.policy.bad_files_are_warnings = !is_of_samples;
    if (is_of_samples) options.policy.excused_faults = not_samples;
    // It supplements by the usual thresholds, whatever the options say.
    options.of<instr::Options>().emit.thresholds = {};
    follow_shadowed_llvm_profdata(options);
  };
  invocation.check_inputs = check_supplement;
  return merge_command(invocation);
}

}  // namespace profuse::cli
