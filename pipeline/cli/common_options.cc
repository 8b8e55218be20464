#include "pipeline/cli/common_options.h"

namespace profuse::cli {

void declare_output(OptionParser& table, std::string& path) {
  table.value(
      "output,o", "FILE", [&](Text text) { path = text; },
      "where to write the result (default: standard output)");
}

void declare_family_choice(OptionParser& table, MergeOptions& options) {
  const auto only = [&options](std::string_view family) {
    return [&options, family](bool is_set) { options.only_family = is_set ? family : options.only_family; };
  };
  table.flag("instr", only(family_name::instr), "take only instrumentation and heap profiles");
  table.flag("sample", only(family_name::sample), "take only sample profiles");
}

void declare_resources(OptionParser& table, MergeOptions& options) {
  constexpr u64 most_threads = 1024;
  table.group("Resources and limits");
  table.value(
      "num-threads,j", "N",
      [&](Text text) { options.threads = static_cast<unsigned>(parse_in_range(text, 0, most_threads)); },
      "use N threads (default, or 0: as many as CPU affinity and cgroup quotas allow)");
  table.value(
      "max-memory", "SIZE", [&](Text text) { options.max_memory = parse_size(text); },
      "stay within this much memory, or stop (default: what the machine, the cgroup and ulimit allow)");
  table.value(
      "max-expanded-size", "SIZE", [&](Text text) { options.expansion_limit = parse_size(text); },
      "refuse a compressed file, a member or a pipe that holds more (default: 8G)");
  table.value(
      "max-nesting", "N",
      [&](Text text) { options.limits.nesting = parse_in_range(text, 1, Limits::most_nesting); },
      "refuse a file whose inlined calls are nested deeper (default: 1000)");
  table.value(
      "max-name-length", "SIZE", [&](Text text) { options.limits.name_length = parse_size(text); },
      "refuse a file with a longer name in it (default: 1M)");
  table.value(
      "kernel", "NAME", [&](Text name) { options.kernels = &kernels_named(name); },
      "avx512, avx2 or portable (default: the fastest that this processor has)");
}

void family_group(OptionParser& table, const std::string& title, MergeOptions& options,
                  std::vector<std::string_view> families) {
  table.group(title, [&options, families = std::move(families)](Text name) {
    options.family_options.push_back({name, families});
  });
}

}  // namespace profuse::cli
