// Scripts parse what llvm-profdata's `show --memory` prints, so the labels and the spacing here are its own.
#include "stages/instr/inspect.h"

#include <fmt/ranges.h>

#include "formats/common/text.h"
#include "formats/common/yaml_scalar.h"

namespace profuse::instr {
namespace {

using namespace memprof;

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

}  // namespace

std::string list_raw_heap(const AsStored& stored, const memprof::Profile& heap,
                          const std::map<Guid, std::string>& names) {
  std::string segments;
  size_t segment_count = 0;
  for (const auto& [input, list] : stored.segments) {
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
      records +=
          "    -\n      Callstack:\n" + list_frames(heap.stacks[stack].first, names) + list_block(*block);
    }
    if (!record.calls.empty()) records += "    CallSites:\n";
    for (const auto& [stack, callees] : record.calls)
      records += "    -\n" + list_frames(heap.stacks[stack].first, names);
  }
  return fmt::format(
      "MemprofProfile:\n  Summary:\n    Version: {}\n    NumSegments: {}\n    NumMibInfo: {}\n    "
      "NumAllocFunctions: {}\n"
      "    NumStackOffsets: {}\n  Segments:\n{}  Records:\n{}",
      stored.raw_heap_version, segment_count, blocks, allocating_functions, summarise(heap).contexts,
      segments, records);
}

}  // namespace profuse::instr
