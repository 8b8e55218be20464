#include "pipeline/cli/commands.h"

#include <algorithm>
#include <array>

#include "pipeline/cli/suggestion.h"

namespace profuse::cli {

std::span<const Subcommand> subcommands() {
  static constexpr auto all = std::to_array<Subcommand>({
      {"merge", "merge profiles into one", merge_command},
      {"collect", "move profiles into a store, exactly once", collect_command},
      {"show", "describe a profile or a store", show_command},
      {"diff", "compare two profiles", diff_command},
      {"overlap", "compare two profiles, as llvm-profdata does", overlap_command},
      {"order", "order functions for the linker, by temporal traces", order_command},
      {"blame", "list the inputs of a merge by their share of the counts", blame_command},
  });
  return all;
}

const Subcommand* find_subcommand(std::string_view name) {
  const auto found = std::ranges::find(subcommands(), name, &Subcommand::name);
  return found != subcommands().end() ? &*found : nullptr;
}

void describe(const Subcommand& command, Describe take) {
  Invocation invocation;
  invocation.describe = std::move(take);
  command.run(invocation);
}

int run_command(const std::string& name, const Invocation& invocation) {
  if (const Subcommand* command = find_subcommand(name)) return command->run(invocation);
  std::vector<std::string_view> names;
  for (const Subcommand& command : subcommands()) names.push_back(command.name);
  names.insert(names.end(), {"help", "--help", "--version"});
  const std::optional<std::string_view> nearest = nearest_name(name, names);
  throw Error(diag::unknown_command, "unknown command '{}'{}", name,
              nearest ? fmt::format("; did you mean '{}'?", *nearest) : "")
      .about(name);
}

}  // namespace profuse::cli
