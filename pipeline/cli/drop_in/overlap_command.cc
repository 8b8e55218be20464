#include <cstdlib>

#include "pipeline/cli/common_options.h"
#include "pipeline/cli/console.h"
#include "pipeline/cli/drop_in/layouts/layouts.h"
#include "pipeline/cli/inspecting.h"
#include "stages/instr/options.h"
#include "stages/sample/options.h"

namespace profuse::diag {
constexpr Diagnostic no_counts{"no-counts",
                               "--cs chooses between the plain and the context-sensitive records"};
}  // namespace profuse::diag

namespace profuse::cli {
namespace {

Help overlap_help() {
  return {
      .name = "overlap",
      .synopses = {"[options] BASE TEST"},
      .description =
          "Reports how much two LLVM instrumentation profiles, or two sample profiles, have in common, in "
          "the layout of llvm-profdata. `profuse diff` takes any family, and can fail below a threshold.",
      .examples = {{"Compare two profiles, and the functions with parse in their names",
                    "profuse overlap --function=parse old.profdata new.profdata"},
                   {"List the functions whose samples are less than 90% alike",
                    "profuse overlap --similarity-cutoff=900000 old.afdo new.afdo"}}};
}

struct OverlapRequest : InspectRequest {
  sample::OverlapOptions samples{};  // its function and least count are for counters too
};

void declare_overlap_options(OptionParser& table, OverlapRequest& request) {
  sample::OverlapOptions& samples = request.samples;
  OptionGroup output = table.group("Output", ActsOn::job);
  declare_output(output, request.output);
  output.value(
      "function", "TEXT", [&](Text text) { samples.function = text; },
      "also report each function whose name contains TEXT");
  output.value(
      "value-cutoff", "N", [&](Text text) { samples.least_count = parse_in_range(text, 0, saturated); },
      "also report each function that has a count of at least N in TEST");
  declare_reading_options(table, request.options, Command::overlap);
  table.family = sample::family_name;
  OptionGroup of_samples = table.group("Sample profiles", ActsOn::job);
  of_samples.value(
      "similarity-cutoff", "N",
      [&](Text text) {
        samples.similarity_cutoff = static_cast<double>(parse_in_range(text, 0, saturated)) / million;
      },
      "also report each function whose similarity is below N millionths");
  declare_hot_threshold(of_samples, samples.thresholds);
  table.family = instr::family_name;
  table.group("What to read", ActsOn::job)
      .flag("cs", request.options.of<instr::Options>().show.of_context_sensitive,
            "read the records of -fcs-profile-generate, and not the others");
  table.family = {};
  table.mark_common({{"function", "also report functions whose names contain TEXT"},
                     {"value-cutoff", "also report functions with a count of N or more"},
                     {"similarity-cutoff", "also report those below N millionths alike"}});
}

std::string overlap_of_counters(const instr::Description& base, const instr::Description& test,
                                const OverlapRequest& request, OverlapPaths paths) {
  const instr::Overlap found = instr::overlap(base, test,
                                              {request.options.of<instr::Options>().show.of_context_sensitive,
                                               request.samples.function, request.samples.least_count});
  const instr::KindOverlap& edges = found.kinds.front();
  if (edges.base_sum > 0 && edges.test_sum > 0) return list_overlap(found, test, paths);
  print_warning(Message(diag::no_counts, "Sum of edge counts for profile {} is 0.",
                        edges.base_sum == 0 ? paths.base : paths.test));
  return "";
}

std::string overlap_of(const Inspected& base, const Inspected& test, const OverlapRequest& request) {
  const OverlapPaths paths{base.path, test.path};
  const auto* old_counters = base.contents.described_as<instr::Description>();
  const auto* new_counters = test.contents.described_as<instr::Description>();
  if (old_counters != nullptr && new_counters != nullptr)
    return overlap_of_counters(*old_counters, *new_counters, request, paths);
  const auto* old_samples = base.contents.described_as<sample::Description>();
  const auto* new_samples = test.contents.described_as<sample::Description>();
  if (old_samples != nullptr && new_samples != nullptr)
    return list_overlap(sample::overlap(*old_samples, *new_samples, request.samples), paths);
  throw Error(diag::incomparable_profiles,
              "overlap takes two instrumentation profiles or two sample profiles, but {} is {} and {} is {}",
              base.path, base.format, test.path, test.format);
}

}  // namespace

int overlap_command(const Invocation& invocation) {
  OverlapRequest request{{invocation.defaults}};
  OptionParser table;
  declare_overlap_options(table, request);
  const std::optional<Arguments> named = invocation.parse(table, overlap_help());
  if (!named) return EXIT_SUCCESS;
  if (named->size() != 2)
    throw Error(diag::usage, "overlap takes two files, but {} are named", named->size());
  MergeOptions& options = request.options;
  if (invocation.finish_options) invocation.finish_options(options);
  guard_output(request, {{{named->front()}, {named->back()}}}, invocation.response_files);

  warn_of_foreign_options(table, options);
  options.inspect.notes_other_parts = false;
  options.of<instr::Options>().show.prefers_counters = true;
  options.of<instr::Options>().show.contents = options.of<sample::Options>().contents = Contents::description;
  const std::optional<Inspected> base = inspect(named->front(), options);
  options.given.clear();
  const std::optional<Inspected> test = inspect(named->back(), options);
  if (!base || !test) return EXIT_FAILURE;
  print_pieces(request, [&] { return one_piece(overlap_of(*base, *test, request)); });
  return EXIT_SUCCESS;
}

}  // namespace profuse::cli
