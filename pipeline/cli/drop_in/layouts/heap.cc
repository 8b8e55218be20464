#include <fmt/ranges.h>

#include "formats/common/text.h"
#include "formats/common/yaml_scalar.h"
#include "formats/memprof/yaml.h"
#include "pipeline/cli/drop_in/layouts/layouts.h"
#include "pipeline/cli/drop_in/layouts/parts.h"

namespace profuse::cli {
namespace {

void put_frame(std::string& out, const memprof::Frame& frame, const memprof::FileDetails& files) {
  const auto name = files.names.find(frame.function);
  put(out, "      -\n        Function: {}\n        SymbolName: {}\n", frame.function,
      name != files.names.end() ? yaml::quote(name->second) : "<None>");
  put(out, "        LineOffset: {}\n        Column: {}\n        Inline: {}\n", frame.line_offset,
      frame.column, frame.is_inline ? 1 : 0);
}

void put_block(std::string& out, const memprof::Block& block) {
  out += "      MemInfoBlock:\n";
  for (size_t i = 0; i < memprof::fields.size(); ++i)
    put(out, "        {}: {}\n", memprof::fields[i].name, narrow(block.values[i]));
  if (!block.histogram.empty())
    put(out, "        AccessHistogramValues: {}\n", fmt::join(block.histogram, " "));
}

void put_heap_record(std::string& out, memprof::Guid function, const memprof::Record& record,
                     const memprof::Description& heap) {
  put(out, "  -\n    FunctionGUID: {}\n", function);
  if (!record.allocations.empty()) out += "    AllocSites:\n";
  for (const auto& [stack, block] : record.allocations) {
    out += "    -\n      Callstack:\n";
    for (const memprof::Frame& frame : heap.profile.stacks[stack].first) put_frame(out, frame, heap.files);
    put_block(out, *block);
  }
  if (!record.calls.empty()) out += "    CallSites:\n";
  for (const auto& [stack, callees] : record.calls) {
    for (const memprof::Frame& frame : heap.profile.stacks[stack].first)
      put_frame(out += "    -\n", frame, heap.files);
  }
}

std::string list_dumps(const memprof::Description& heap, u64 contexts) {
  std::string segments;
  size_t segment_count = 0;
  for (const auto& [input, list] : heap.files.segments) {
    segment_count += list.size();
    for (const memprof::Segment& segment : list) {
      put(segments, "  -\n    BuildId: {}\n    Start: 0x{:X}\n    End: 0x{:X}\n    Offset: 0x{:X}\n",
          segment.build_id.empty() ? "<None>" : to_hex(segment.build_id), segment.start, segment.end,
          segment.bias);
    }
  }
  size_t blocks = 0;
  size_t allocating_functions = 0;
  for (const auto& [function, record] : heap.records) {
    blocks += record.allocations.size();
    allocating_functions += record.allocations.empty() ? 0 : 1;
  }
  std::string out;
  put(out, "MemprofProfile:\n  Summary:\n    Version: {}\n    NumSegments: {}\n    NumMibInfo: {}\n",
      heap.files.version, segment_count, blocks);
  put(out, "    NumAllocFunctions: {}\n    NumStackOffsets: {}\n  Segments:\n{}  Records:\n",
      allocating_functions, contexts, segments);
  for (const auto& [function, record] : heap.records) put_heap_record(out, function, record, heap);
  return out;
}

}  // namespace

std::string list_heap(const memprof::Description& heap, const ListingOptions& options) {
  const memprof::Summary summary = summarise(heap.profile.stacks);
  std::string out;
  if (options.heap_summary) {
    put(out,
        "---\n# MemProfSummary:\n#   Total contexts: {}\n#   Total cold contexts: {}\n#   Total hot "
        "contexts: 0\n",
        summary.contexts, summary.cold_contexts);
    put(out, "#   Maximum cold context total size: {}\n#   Maximum warm context total size: {}\n",
        summary.largest_cold_size, summary.largest_other_size);
    out += "#   Maximum hot context total size: 0\n";
    if (const memprof::DataAccess& data = heap.profile.data; !data.empty()) {
      put(out, "#   Num hot symbols and string literals: {}\n#   Num known cold symbols: {}\n",
          data.sampled.size(), data.cold_symbols.size());
      put(out, "#   Num known cold string literals: {}\n", data.cold_literals.size());
    }
  }
  return out + (heap.files.segments.empty() ? write_yaml(heap.profile, heap.records)
                                            : list_dumps(heap, summary.contexts));
}

}  // namespace profuse::cli
