#include <cstdlib>

#include "pipeline/cli/common_options.h"
#include "pipeline/cli/console.h"
#include "pipeline/cli/drop_in/layouts/layouts.h"
#include "pipeline/cli/inspecting.h"
#include "stages/instr/options.h"
#include "stages/instr/order.h"

namespace profuse::diag {
constexpr Diagnostic no_traces{"no-traces", "build the program with `-fprofile-generate -ftemporal-profile`"};
}  // namespace profuse::diag

namespace profuse::cli {
namespace {

Help order_help() {
  return {
      .name = "order",
      .synopses = {"[options] FILE"},
      .description =
          "Prints the functions in the temporal traces of an LLVM instrumentation profile, in an order "
          "that lets the program start with few page faults. The linker takes the list as its order file.",
      .examples = {{"Write an order file for the linker", "profuse order -o app.order app.profdata"},
                   {"Score the order against ten traces that it was not made from",
                    "profuse order --num-test-traces=10 app.profdata"}}};
}

std::string order_of(const Inspected& file, u64 test_traces) {
  const instr::Description none;
  const auto* described = file.contents.described_as<instr::Description>();
  const instr::Description& profile = described != nullptr ? *described : none;
  const std::span traces(profile.traces.sample);
  if (test_traces > 0 && test_traces >= traces.size()) {
    throw Error(
        diag::invalid_value,
        "--num-test-traces must be smaller than the total number of traces: expected: < {}, actual: {}",
        traces.size(), test_traces);
  }
  if (traces.empty())
    print_warning(Message(diag::no_traces, "{}: the profile has no temporal traces", file.path));
  const std::vector<u64> order = instr::order_functions(traces.first(traces.size() - test_traces));
  std::optional<u64> area;
  if (test_traces > 0) area = instr::page_fault_area(order, traces.last(test_traces));
  return list_order(order, profile.directory(), area);
}

}  // namespace

int order_command(const Invocation& invocation) {
  InspectRequest request{invocation.defaults};
  MergeOptions& options = request.options;
  u64 test_traces = 0;
  OptionParser table;
  OptionGroup output = table.group("Output", ActsOn::job);
  declare_output(output, request.output);
  output.value(
      "num-test-traces", "N", [&](Text text) { test_traces = parse_in_range(text, 0, saturated); },
      "leave the last N traces out, and score the order by their page faults");
  instr::declare_options(table, options, Command::order);
  declare_resources(table, options);
  table.mark_common({{"num-test-traces", "score the order against the last N traces"}});
  const std::optional<Arguments> named = invocation.parse(table, order_help());
  if (!named) return EXIT_SUCCESS;
  if (named->size() != 1) throw Error(diag::usage, "order takes one file, but {} are named", named->size());
  if (invocation.finish_options) invocation.finish_options(options);
  guard_output(request, {{{named->front()}}}, invocation.response_files);

  options.only_family = instr::family_name;
  options.inspect.notes_other_parts = false;
  options.of<instr::Options>().show.contents = Contents::description;
  const std::optional<Inspected> file = inspect(named->front(), options);
  if (!file) return EXIT_FAILURE;
  print_pieces(request, [&] { return one_piece(order_of(*file, test_traces)); });
  return EXIT_SUCCESS;
}

}  // namespace profuse::cli
