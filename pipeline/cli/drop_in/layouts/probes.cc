#include "formats/common/yaml_scalar.h"
#include "pipeline/cli/drop_in/layouts/layouts.h"
#include "pipeline/cli/drop_in/layouts/parts.h"

namespace profuse::cli {

std::string list_probes(const instr::Probes& found, const ListingOptions& options) {
  std::set<std::string_view> names;
  std::set<u64> offsets;
  for (const instr::Probe& probe : found.probes) {
    if (offsets.insert(probe.counter_offset).second && options.symbol_list) names.insert(probe.function);
  }
  std::string out;
  for (const std::string_view name : names) put(out, "{}\n", name);
  if (options.detailed_summary) put(out, "Counters section size: {:#x} bytes\n", found.counters_size);
  put(out, "Found {} functions\n", offsets.size());
  return out;
}

std::string list_probes_as_yaml(const instr::Probes& found) {
  std::string out = "---\nProbes:\n";
  for (const instr::Probe& probe : found.probes) {
    put(out, "  - Function Name:   {}\n", yaml::quote(probe.function));
    if (!probe.linkage_name.empty()) put(out, "    Linkage Name:    {}\n", yaml::quote(probe.linkage_name));
    put(out, "    CFG Hash:        0x{:X}\n    Counter Offset:  0x{:X}\n    Num Counters:    {}\n",
        probe.hash, probe.counter_offset, probe.counters);
    if (!probe.file.empty()) put(out, "    File:            {}\n", yaml::quote(probe.file));
    if (probe.line != 0) put(out, "    Line:            {}\n", probe.line);
  }
  return out + "...\n";
}

}  // namespace profuse::cli
