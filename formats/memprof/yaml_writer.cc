#include <fmt/ranges.h>

#include "formats/common/counts.h"
#include "formats/common/yaml_scalar.h"
#include "formats/memprof/yaml.h"

namespace profuse::memprof {
namespace {

void write_frames(std::string& out, std::string_view key, const Stack& stack) {
  out += fmt::format("      - {}:{}\n", key, stack.empty() ? " []" : "");
  for (const Frame& frame : stack) {
    out += fmt::format("          - {{ Function: {:#x}, LineOffset: {}, Column: {}, IsInlineFrame: {} }}\n",
                       frame.function, frame.line_offset, frame.column, frame.is_inline);
  }
}

void write_data(std::string& out, const DataAccess& data) {
  out += "DataAccessProfiles:\n";
  if (!data.sampled.empty()) out += "  SampledRecords:\n";
  std::multimap<u64, const std::pair<const DataAccess::Key, DataAccess::Samples>*, std::greater<>> by_count;
  for (const auto& entry : data.sampled) by_count.emplace(entry.second.count, &entry);
  for (const auto& [count, entry] : by_count) {
    const auto& [key, samples] = *entry;
    out += key.symbol.empty() ? fmt::format("    - Hash:            {}\n", key.literal_hash)
                              : fmt::format("    - Symbol:          {}\n", yaml::quote(key.symbol));
    out += fmt::format("      AccessCount:     {}\n{}", samples.count,
                       samples.locations.empty() ? "" : "      Locations:\n");
    for (const auto& [file, line] : samples.locations) {
      out += fmt::format("        - FileName:        {}\n          Line:            {}\n", yaml::quote(file),
                         line);
    }
  }
  if (!data.cold_symbols.empty()) out += "  KnownColdSymbols:\n";
  for (const std::string& symbol : data.cold_symbols) out += fmt::format("    - {}\n", yaml::quote(symbol));
  if (!data.cold_literals.empty())
    out += fmt::format("  KnownColdStrHashes: [ {} ]\n", fmt::join(data.cold_literals, ", "));
}

}  // namespace

void write_allocation(std::string& out, const Stack& stack, const Block& block, const Schema& schema) {
  write_frames(out, "Callstack", stack);
  out += "        MemInfoBlock:\n";
  for (size_t i = 0; i < fields.size(); ++i) {
    if (schema[i])
      out +=
          fmt::format("          {:<16} {}\n", fmt::format("{}:", fields[i].name), narrow(block.values[i]));
  }
}

std::string write_yaml(const Profile& profile, std::span<const std::pair<Guid, Record>> records) {
  std::string out = "---\n";
  if (!records.empty()) out += "HeapProfileRecords:\n";
  if (records.empty() && profile.data.empty()) out += "HeapProfileRecords: []\n";
  for (const auto& [function, record] : records) {
    out += fmt::format("  - GUID:            {:#x}\n{}", function,
                       record.allocations.empty() ? "" : "    AllocSites:\n");
    for (const auto& [stack, block] : record.allocations)
      write_allocation(out, profile.stacks[stack].first, *block, profile.schema);
    if (!record.calls.empty()) out += "    CallSites:\n";
    for (const auto& [stack, callees] : record.calls) {
      write_frames(out, "Frames", profile.stacks[stack].first);
      if (!callees->empty())
        out += fmt::format("        CalleeGuids:     [ {:#x} ]\n", fmt::join(*callees, ", "));
    }
  }
  if (!profile.data.empty()) write_data(out, profile.data);
  return out + "...\n";
}

}  // namespace profuse::memprof
