#include "pipeline/cli/drop_in/llvm_profdata.h"

#include "formats/common/text.h"
#include "pipeline/cli/drop_in/llvm/shadowed_tool.h"
#include "stages/instr/options.h"
#include "stages/sample/options.h"

namespace profuse::cli {

void act_as_llvm_profdata(std::string_view program, std::string_view command, Invocation& invocation) {
  MergeOptions& options = invocation.defaults;
  options.policy = {.reads_output_in_directory = true,
                    .bad_files_are_warnings = command == "merge",
                    .empty_files_are_silent = true,
                    .foreign_options_are_warnings = true,
                    .preferred_family = instr::family_name,
                    .weights = Weights::whole};
  options.inspect.notes_other_parts = false;
  options.inspect.style = InspectOptions::Style::listing_if_any;
  options.of<sample::Options>().emit.keeps_flat_marks = false;
  const std::string suffix(program.substr(program.rfind('-') + 1));
  if (parse_number(suffix))
    options.of<instr::Options>().emit.llvm_release = instr::parse_llvm_release(suffix);

  invocation.finish_options = [](MergeOptions& parsed) {
    // llvm-profdata accepts an empty file as an instrumentation profile, but not as a sample profile.
    parsed.policy.allows_empty_result = parsed.only_family != sample::family_name;
    follow_shadowed_llvm_profdata(parsed);
  };
}

void refuse_llvm_merge_options(OptionParser& table) {
  table.lacks("llvm-profdata",
              {"gcc", "compbinary", "supplement-instr-with-sample", "instr-prof-cold-threshold",
               "suppl-min-size-threshold", "zero-counter-threshold", "memprof-random-hotness",
               "memprof-random-hotness-seed", "max-debug-info-correlation-warnings"});
}

void refuse_llvm_show_options(OptionParser& table) {
  table.lacks("llvm-profdata", {"text", "show-format", "detailed-summary-cutoffs", "hot-func-list",
                                "list-below-cutoff", "value-cutoff", "profile-version", "show-prof-sym-list",
                                "show-sec-info-only", "max-debug-info-correlation-warnings"});
}

}  // namespace profuse::cli
