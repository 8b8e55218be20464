#include "pipeline/cli/common_options.h"

#include "formats/common/text.h"
#include "pipeline/cli/inspecting.h"
#include "pipeline/families.h"
#include "pipeline/memory.h"
#include "pipeline/mergers.h"
#include "stages/read/loader.h"

namespace profuse::cli {
namespace {

std::string parse_binary_id(Text text) {
  const std::string_view digits = trim(text);
  if (std::optional<std::string> id = from_hex(digits.substr(digits.starts_with("0x") ? 2 : 0))) return *id;
  throw Error(diag::invalid_value, "'{}' is not a build id in hexadecimal", text);
}

Input roots_in(Text text) {
  const bool has_weight = text.find(',') != std::string::npos && parse_weight(text.substr(0, text.find(',')));
  Input input = has_weight ? parse_weighted_input(text) : Input{text};
  input.has_roots = true;
  if (const auto parts = split_member(input.path)) {
    input.path = parts->first;
    input.roots_folder = std::make_shared<const std::string>(
        matching_path(parts->second + "/").substr(parts->second.starts_with('/') ? 1 : 0));
  }
  return input;
}

}  // namespace

void declare_output(OptionGroup& group, std::string& path) {
  group
      .value(
          "output,o", "FILE", [&](Text text) { path = text; },
          "where to write the result (default: standard output)")
      .brief = "write to FILE, not to standard output";
}

void declare_filters(OptionGroup& group, Selection& selection) {
  group.repeatable(
      "include", "GLOB", [&](Text glob) { selection.includes.push_back(glob); },
      "in a directory or an archive, take only the files that match");
  group.repeatable(
      "exclude", "GLOB", [&](Text glob) { selection.excludes.push_back(glob); },
      "in a directory or an archive, leave out the files that match");
}

void InputOptions::declare(OptionGroup& group, MergeOptions& options) {
  group.repeatable(
      "input-files,f", "LIST", [&](Text path) { lists.push_back(path); },
      "read inputs from LIST, or from standard input if it is -: a FILE or WEIGHT,FILE on each line");
  group.repeatable(
      "weighted-input", "W,FILE",
      [&](Text text) { weighted.push_back(parse_weighted_input(text, options.policy.weights)); },
      "an input whose counts are multiplied by W, such as 3 or 0.25");
  group.repeatable(
      "roots", "[W,]DIR",
      [&](Text path) {
        weighted.push_back(roots_in(path));
        choose_roots(options);
      },
      "a directory, an archive or ARCHIVE:DIR, each of whose children is a root of .gcda files; or W,DIR "
      "with a weight");
  declare_filters(group, options.selection);
  group.repeatable(
      "binary-id", "HEX", [&](Text text) { options.binary_ids.insert(parse_binary_id(text)); },
      "take only the inputs of the build with this id");
}

void InputOptions::read_lists(MergeOptions& options) const {
  for (const std::string& list : lists) {
    const std::vector<Input> listed =
        read_input_list(list, MemoryPlan(options).file_limit, options.policy.weights);
    options.inputs.insert(options.inputs.end(), listed.begin(), listed.end());
  }
}

void choose_roots(MergeOptions& options) {
  if (const Family* family = family_of_roots(all_families())) options.only_family = family->name;
}

void declare_selectors(OptionGroup& group, MergeOptions& options) {
  for (const Family& family : all_families()) {
    if (family.selector.option == nullptr) continue;
    group.flag(
        family.selector.option,
        [&](bool is_set) { options.only_family = is_set ? family.name : options.only_family; },
        family.selector.help);
  }
}

void declare_family_options(OptionTable& table, MergeOptions& options, Command command) {
  for (const Family& family : all_families()) {
    table.family = family.name;
    if (family.declare_options != nullptr) family.declare_options(table, options, command);
  }
  table.family = {};
}

void declare_input_options(OptionTable& table, MergeOptions& options) {
  declare_family_options(table, options, Command::merge);
  std::erase_if(table.options, [](const Option& option) {
    return option.acts_on == ActsOn::result && !option.serves_partial;
  });
  for (Option& option : table.options) {
    if (option.acts_on != ActsOn::result) continue;
    option.acts_on = ActsOn::inputs;
    option.take = [take = option.take, acts_on_inputs = option.serves_partial](Text value) {
      take(value);
      if (!acts_on_inputs(value))
        throw Error(diag::invalid_value, "'{}' acts on a result, so give it to `profuse merge`", value);
    };
  }
}

void read_option_files(std::span<const OptionParser::ListFile> files, const MergeOptions& options) {
  for (const OptionParser::ListFile& file : files) {
    for_each_listed(file.path, MemoryPlan(options).file_limit,
                    [&](std::string_view line) { file.take_line(std::string(line)); });
  }
}

unsigned parse_thread_count(Text text) {
  constexpr u64 max_threads = 1024;
  return static_cast<unsigned>(parse_in_range(text, 0, max_threads));
}

void declare_resources(OptionTable& table, MergeOptions& options) {
  OptionGroup group = table.group("Resources and limits", ActsOn::job);
  group.value(
      "num-threads,j", "N", [&](Text text) { options.threads = parse_thread_count(text); },
      "use N threads (default, or 0: as many as CPU affinity and cgroup quotas allow)");
  group.value(
      "max-memory", "SIZE", [&](Text text) { options.max_memory = parse_size(text); },
      "stay within this much memory, or stop (default: what the machine, the cgroup and ulimit allow)");
  group.value(
      "max-expanded-size", "SIZE", [&](Text text) { options.expansion_limit = parse_size(text); },
      "refuse a compressed file, a member or a pipe that holds more (default: 8G)");
  group.value(
      "max-nesting", "N",
      [&](Text text) { options.limits.nesting = parse_in_range(text, 1, Limits::max_nesting); },
      "refuse a file whose inlined calls are nested deeper (default: 1000)");
  group.value(
      "max-name-length", "SIZE", [&](Text text) { options.limits.name_length = parse_size(text); },
      "refuse a file with a longer name in it (default: 1M)");
  Option& kernel = group.value(
      "kernel", "NAME", [&](Text name) { options.kernels = &kernels_named(name); },
      "avx512, avx2 or portable (default: the fastest that this processor has)");
  for (const Kernels& available : available_kernels()) kernel.choices.emplace_back(available.name);
}

}  // namespace profuse::cli
