// The drop-in for AutoFDO's profile_merger.
#include <cstdlib>

#include "pipeline/cli/commands.h"
#include "pipeline/cli/console.h"
#include "pipeline/cli/run.h"
#include "stages/sample/options.h"

namespace profuse::diag {
constexpr Diagnostic suffix_elision{"suffix-elision",
                                    "leave the option out: create_gcov has already elided the suffixes"};
}  // namespace profuse::diag

namespace profuse::cli {
namespace {

constexpr const char* profile_merger_usage = R"(Usage: profile_merger [options] INPUT...

This is profuse, standing in for AutoFDO's profile_merger: it merges GCC's AutoFDO profiles. For
weights, lists and threads, see `profuse merge --help`.
)";

void check_elision_policy(const std::string& policy) {
  if (policy == "none") return;
  throw Error(diag::suffix_elision, "profuse leaves names as they are, so '{}' cannot be done", policy);
}

}  // namespace

int profile_merger_command(const Invocation& invocation) {
  MergeOptions options = invocation.defaults;
  options.only_family = sample::family_name;
  sample::EmitOptions& emit = options.of<sample::Options>().emit;
  options.output = "fbdata.afdo";
  OptionParser table;
  table.accept_no_prefix();
  OptionGroup group = table.group("Options", ActsOn::job);
  group.value(
      "output_file", "FILE", [&](Text path) { options.output = path; },
      "where to write the result (default: fbdata.afdo)");
  group.value(
      "gcov_version", "N", [&](Text text) { emit.encoding = sample::parse_gcov_version(text); },
      "write version 1, 2, 3 or 0x3430372a (default: the inputs')");
  group.value(
      "sample_threshold_frac", "F", [&](Text text) { emit.min_share = parse_real(text, 1); },
      "keep only functions whose total is above 10 and above this share of all totals (default: keep all)");
  group.value("suffix_elision_policy", "none", check_elision_policy, "names are never changed");
  group.flag("debug_dump", emit.wants_listing, "also print the result as text");
  OptionGroup ignored = table.group("Without effect on a merge, in profile_merger too", ActsOn::job);
  for (const char* name : {"use_lbr", "logtostderr", "alsologtostderr"})
    ignored.flag(name, [](bool /*is_set*/) {}, "");
  for (const char* name : {"cutoff_percent", "max_ggc_memory"})
    ignored.value(name, "N", [](Text /*number*/) {}, "");
  table.lacks("profile_merger", {"dump_cutoff_percent", "is_llvm"});

  const std::optional<Arguments> named =
      table.parse_or_explain(invocation.arguments, {.description = profile_merger_usage});
  if (!named) return EXIT_SUCCESS;
  for (const std::string& path : *named) options.inputs.push_back({path});
  const Report report = run_job(options, invocation.response_files);
  print_output(report.output.listing);
  return exit_status(report);
}

}  // namespace profuse::cli
