// Scripts parse what llvm-profdata's `show --memory` prints, so the labels and the spacing here are its own.
#include "stages/memprof/inspect.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/ranges.h>

#include "formats/common/text.h"
#include "formats/common/yaml_scalar.h"
#include "formats/memprof/yaml.h"

namespace profuse::memprof {
namespace {

std::string list_frames(const Stack& stack, const std::map<Guid, std::string>& names) {
  std::string out;
  for (const Frame& frame : stack) {
    const auto name = names.find(frame.function);
    out += fmt::format(
        "      -\n        Function: {}\n        SymbolName: {}\n        LineOffset: {}\n        Column: {}\n "
        "       Inline: {}\n",
        frame.function, name != names.end() ? yaml::quote(name->second) : "<None>", frame.line_offset,
        frame.column, frame.is_inline ? 1 : 0);
  }
  return out;
}

std::string list_block(const Block& block) {
  std::string out = "      MemInfoBlock:\n";
  for (size_t i = 0; i < fields.size(); ++i)
    out += fmt::format("        {}: {}\n", fields[i].name, narrow(block.values[i]));
  if (!block.histogram.empty())
    out += fmt::format("        AccessHistogramValues: {}\n", fmt::join(block.histogram, " "));
  return out;
}

std::string list_raw_heap(const DumpDetails& dumps, const Profile& heap) {
  std::string segments;
  size_t segment_count = 0;
  for (const auto& [input, list] : dumps.segments) {
    segment_count += list.size();
    for (const Segment& segment : list) {
      segments +=
          fmt::format("  -\n    BuildId: {}\n    Start: 0x{:X}\n    End: 0x{:X}\n    Offset: 0x{:X}\n",
                      segment.build_id.empty() ? "<None>" : to_hex(segment.build_id), segment.start,
                      segment.end, segment.bias);
    }
  }
  std::string records;
  size_t blocks = 0;
  size_t allocating_functions = 0;
  for (const auto& [function, record] : records_of(heap)) {
    blocks += record.allocations.size();
    allocating_functions += record.allocations.empty() ? 0 : 1;
    records += fmt::format("  -\n    FunctionGUID: {}\n{}", function,
                           record.allocations.empty() ? "" : "    AllocSites:\n");
    for (const auto& [stack, block] : record.allocations) {
      records += "    -\n      Callstack:\n" + list_frames(heap.stacks[stack].first, dumps.names) +
                 list_block(*block);
    }
    if (!record.calls.empty()) records += "    CallSites:\n";
    for (const auto& [stack, callees] : record.calls)
      records += "    -\n" + list_frames(heap.stacks[stack].first, dumps.names);
  }
  return fmt::format(
      "MemprofProfile:\n  Summary:\n    Version: {}\n    NumSegments: {}\n    NumMibInfo: {}\n    "
      "NumAllocFunctions: {}\n"
      "    NumStackOffsets: {}\n  Segments:\n{}  Records:\n{}",
      dumps.version, segment_count, blocks, allocating_functions, summarise(heap).contexts, segments,
      records);
}

}  // namespace

void DumpDetails::add(std::span<const Dump> dumps, std::span<const ResolvedContext> contexts,
                      const StackCache& stacks, InputIndex input) {
  std::set<std::string_view> listed;
  for (const Dump& dump : dumps) {
    version = std::max(version, dump.version);
    for (Segment segment : dump.segments) {
      if (!listed.insert(segment.build_id).second) continue;
      segment.build_id = *build_ids.emplace(segment.build_id).first;
      segments[input].push_back(segment);
    }
  }
  absl::flat_hash_set<const InlineStack*> addresses;
  for (const ResolvedContext& context : contexts)
    addresses.insert(stacks[context.stack].begin(), stacks[context.stack].end());
  for (const InlineStack* address : addresses) {
    for (size_t i = 0; i < address->names.size(); ++i)
      names.try_emplace(address->frames[i].function, address->names[i]);
  }
}

void DumpDetails::add(DumpDetails other) {
  version = std::max(version, other.version);
  for (auto& [input, list] : other.segments) {
    for (Segment& segment : list) segment.build_id = *build_ids.emplace(segment.build_id).first;
  }
  segments.merge(other.segments);
  names.merge(other.names);
}

Inspection inspect(Merged merged, const DumpDetails& dumps, const InspectOptions& options,
                   bool wants_listing) {
  Extras& extras = merged.extras;
  const Profile heap{std::move(merged.stacks), std::move(extras.data),
                     extras.stored_schema | extras.written_schema};
  Inspection inspection{.unit = "allocations", .part = heap_part};
  u64 bytes = 0;
  for (const auto& [stack, sites] : heap.stacks) {
    if (sites.allocations.empty()) continue;
    const auto& [owner, block] = *sites.allocations.begin();
    const Guid function = stack.empty() ? owner : stack.front().function;
    // Only a raw dump has names, so a comparison goes by GUID.
    const bool has_name = !options.wants_counts && dumps.names.contains(function);
    FunctionDigest& digest = inspection.functions.emplace_back(
        FunctionDigest{has_name ? dumps.names.at(function) : fmt::format("{:#x}", function)});
    digest.add(absl::HashOf(stack), narrow(block.values[field::count]), options);
    add_to(bytes, narrow(block.values[field::total_size]));
    if (options.details(digest.name)) write_allocation(digest.detail, stack, block, heap.schema);
  }
  const Summary summary = summarise(heap);
  inspection.totals = {
      {"Contexts", summary.contexts}, {"Cold contexts", summary.cold_contexts}, {"Bytes allocated", bytes}};
  inspection.binary_ids = std::move(extras.build_ids);
  if (wants_listing) {
    inspection.listing = dumps.segments.empty() ? write_yaml(heap) : list_raw_heap(dumps, heap);
  }
  return inspection;
}

}  // namespace profuse::memprof
