// The drop-in for BOLT's merge-fdata.
#include <cstdlib>
#include <filesystem>

#include "formats/common/text.h"
#include "pipeline/cli/commands.h"
#include "pipeline/cli/common_options.h"
#include "pipeline/cli/console.h"
#include "pipeline/cli/option_parser.h"
#include "pipeline/cli/run.h"
#include "stages/bolt/options.h"

namespace profuse::cli {
namespace {

constexpr const char* merge_fdata_usage = R"(Usage: merge-fdata [options] INPUT...

This is profuse, standing in for BOLT's merge-fdata: it merges fdata profiles, or YAML profiles. For
weights, lists and threads, see `profuse merge --help`.
)";

bolt::Ranking parse_ranking(const std::string& text) {
  using enum bolt::Ranking;
  return parse_choice<bolt::Ranking>(text, {{"none", none}, {"exec", executions}, {"branches", branches}});
}

// A comma separates two inputs, unless it is part of a file's name.
void add_inputs(const std::string& argument, std::vector<Input>& inputs) {
  std::error_code ignored;
  if (argument.find(',') == std::string::npos || std::filesystem::exists(argument, ignored)) {
    inputs.push_back({argument});
    return;
  }
  for (const std::string_view path : split(argument, ",")) inputs.push_back({std::string(path)});
}

void print_status(const Report& report, bolt::Ranking ranking) {
  if (!report.statistics.manifest.formats.contains(bolt::yaml_format)) {
    print_status_line("Using legacy profile format.");
    print_status_line(fmt::format("Profile from {} files merged.", report.statistics.finished));
    return;
  }
  for (const Input& input : report.inputs.files)
    print_status_line(fmt::format("Merging data from {}...", input.path));
  print_status_line(fmt::format("Data for {} unique objects successfully merged.", report.output.functions));
  if (ranking == bolt::Ranking::none) return;
  print_status_line(fmt::format("Functions sorted by {} count:",
                                ranking == bolt::Ranking::executions ? "execution" : "total branch"));
  for (const auto& [name, count] : report.output.ranking)
    print_status_line(fmt::format("{} : {}", name, count));
}

}  // namespace

int merge_fdata_command(const Invocation& invocation) {
  MergeOptions options = invocation.defaults;
  options.only_family = bolt::family_name;
  auto& own = options.of<bolt::Options>();
  own.emit.bolted_header_first = true;
  own.emit.joins_events = true;
  own.drops_cut_fdata_line = true;
  options.policy.reads_output_in_directory = true;

  OptionParser table;
  OptionGroup group = table.group("Options", ActsOn::job);
  declare_output(group, options.output);
  group.flag("quiet,q", own.emit.withhold_yaml, "write no merged YAML");
  group.value(
      "print", "WHAT", [&](const std::string& text) { own.emit.ranking = parse_ranking(text); },
      "list a YAML profile's functions on standard error, hottest first: by exec or branches, or none");
  const std::optional<Arguments> named =
      table.parse_or_explain(invocation.arguments, {.description = merge_fdata_usage});
  if (!named) return EXIT_SUCCESS;
  for (const std::string& argument : *named) add_inputs(argument, options.inputs);

  const Report report = run_job(options, invocation.response_files);
  if (!report.succeeded) return EXIT_FAILURE;
  print_status(report, own.emit.ranking);
  return EXIT_SUCCESS;
}

}  // namespace profuse::cli
