#include "pipeline/cli/drop_in/llvm/show.h"

#include <cstdlib>

#include "pipeline/cli/console.h"
#include "pipeline/cli/drop_in/layouts/layouts.h"
#include "pipeline/cli/show_command.h"
#include "stages/instr/options.h"
#include "stages/sample/options.h"

namespace profuse::diag {
constexpr Diagnostic unsupported_show_format{"unsupported-show-format",
                                             "`profuse show --json` describes any profile"};
}  // namespace profuse::diag

namespace profuse::cli {
namespace {

enum class ShowFormat : u8 { text, json, yaml };

ShowFormat parse_show_format(Text name) {
  return parse_choice<ShowFormat>(
      name, {{"text", ShowFormat::text}, {"json", ShowFormat::json}, {"yaml", ShowFormat::yaml}});
}

// Each kind of input has text and at most one other format. The wording is llvm-profdata's.
void check_format(ShowFormat format, ShowFormat other_format, std::string_view kind) {
  if (format == ShowFormat::text || format == other_format) return;
  throw Error(diag::unsupported_show_format, "{} output is not supported for {}",
              format == ShowFormat::json ? "JSON" : "YAML", kind);
}

void check_format(ShowFormat format, const MergeOptions& options) {
  if (options.of<instr::Options>().show.of_heap) {
    check_format(format, ShowFormat::yaml, "MemProf");
  } else if (options.only_family == sample::family_name) {
    check_format(format, ShowFormat::json, "sample profiles");
  } else {
    check_format(format, ShowFormat::text, "instr profiles");
  }
  if (format == ShowFormat::json && !options.inspect.all_functions && !options.inspect.function.empty())
    throw Error(diag::unsupported_show_format,
                "the JSON format is supported only when all functions are to be printed");
}

int show_debug_info(const ShowRequest& request, ShowFormat format, const Invocation& invocation) {
  check_format(format, ShowFormat::yaml, "debug info correlation");
  const Arguments& paths = request.options.binaries.paths;
  if (paths.size() != 1) throw Error(diag::usage, "show takes one binary, but {} are named", paths.size());
  guard_output(request, {}, invocation.response_files);
  elf::File file(paths.front());
  const instr::Probes probes = instr::read_probes(file);
  print_pieces(request, [&] {
    return one_piece(format == ShowFormat::yaml ? list_probes_as_yaml(probes)
                                                : list_probes(probes, request.listing));
  });
  return EXIT_SUCCESS;
}

}  // namespace

int llvm_show_command(const Invocation& invocation) {
  ShowRequest request{{invocation.defaults},
                      {.is_alone_for_counters = true, .is_alone_for_samples = true, .heap_summary = true}};
  MergeOptions& options = request.options;
  options.of<instr::Options>().show.prefers_counters = true;
  ShowFormat format = ShowFormat::text;
  OptionParser table;
  declare_show_options(table, request);
  table.group("Output", ActsOn::job)
      .value(
          "show-format", "FORMAT", [&](Text name) { format = parse_show_format(name); },
          "text (default); json, for --sample; or yaml, for --memory and --debug-info");
  const std::optional<Arguments> named = parse_show_options(table, invocation);
  if (!named) return EXIT_SUCCESS;
  invocation.finish_options(options);
  if (std::exchange(request.as_json, false)) format = ShowFormat::json;

  if (named->size() == 1 && named->front() == request.output && request.output != standard_stream)
    throw Error(diag::usage, "{}: the output would overwrite an input", request.output)
        .in_part("shown output");
  if (table.was_given("debug-info") && named->size() <= 1)
    return show_debug_info(request, format, invocation);
  if (named->empty())
    throw Error(diag::usage, "show takes one file, but none is named").in_part("shown input");
  check_format(format, options);
  // For samples, llvm-profdata keeps to the usual threshold.
  if (options.only_family == sample::family_name) request.listing.thresholds = {};
  request.listing.as_json = format == ShowFormat::json;
  if (options.inspect.all_functions && !options.inspect.function.empty())
    print_warning(
        Message(diag::option_ignored, "--all-functions overrides --function").in_part("--function"));
  return show(*named, request, table, invocation);
}

}  // namespace profuse::cli
