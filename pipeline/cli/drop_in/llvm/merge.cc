#include "pipeline/cli/drop_in/llvm/merge.h"

#include "pipeline/cli/drop_in/llvm/shadowed_tool.h"
#include "stages/instr/options.h"
#include "stages/sample/options.h"

namespace profuse::cli {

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
    static constexpr std::array<std::string_view, 2> not_samples = {"unrecognized-format", "wrong-family"};
    const bool is_of_samples = options.only_family == sample::family_name;
    options.policy.allows_empty_result = options.policy.bad_files_are_warnings = !is_of_samples;
    if (is_of_samples) options.policy.excused_faults = not_samples;
    follow_shadowed_llvm_profdata(options);
  };
  return merge_command(invocation);
}

}  // namespace profuse::cli
