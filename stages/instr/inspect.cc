#include "stages/instr/inspect.h"

#include <fmt/ranges.h>

#include "formats/common/text.h"
#include "formats/memprof/yaml.h"
#include "stages/inspect/comparison.h"

namespace profuse::diag {
constexpr Diagnostic part_not_shown{"part-not-shown"};
}  // namespace profuse::diag

namespace profuse::instr {
namespace {

void add_values(std::span<Record> records, std::span<const FunctionValue> values) {
  for (const auto& [function, seen] : values) records[function].values.push_back(seen);
}

std::vector<Record> records_of(const Run& run) {
  std::vector<Record> records;
  for (size_t i = 0; i < run.layout->names.size(); ++i) {
    const RawFunction& function = run.layout->records.functions[i];
    Record& record = records.emplace_back(Record{.name = run.layout->names[i],
                                                 .hash = function.hash,
                                                 .counts = Counters(function.counters),
                                                 .sites = function.sites});
    for (size_t k = 0; k < function.counters; ++k) {
      record.counts[k] =
          load<u64>(&run.slots[(run.layout->first_slots[i] + k) * sizeof(u64)], std::endian::native);
    }
  }
  add_values(records, run.values);
  return records;
}

std::vector<Record> records_of(const RecordList& list, std::span<const u32> indexes,
                               std::span<const Placement> known) {
  std::vector<Record> records;
  const u64* counts = list.counts.data();
  for (const u32 index : indexes) {
    const Placement& function = known[index];
    records.push_back({.name = function.name,
                       .hash = function.hash,
                       .counts = {counts, counts + function.counters},
                       .sites = function.sites,
                       .is_pseudo = counts[0] > largest_count});
    counts += function.counters;
  }
  add_values(records, list.values);
  return records;
}

Inspection inspect_counters(const AsStored& stored, const Provenance& inputs, const InspectOptions& options) {
  Inspection inspection{(inputs.flags & flag::ir) != 0 ? "IR counters" : "front-end counters"};
  u64 counters = 0;
  for (const auto& [input, records] : stored.records) {
    for (const Record& record : records) {
      if (record.is_pseudo || ((inputs.flags & flag::ir) != 0 &&
                               is_context_sensitive(record.hash) != options.of_context_sensitive))
        continue;
      FunctionDigest& digest =
          inspection.functions.emplace_back(FunctionDigest{std::string(record.name->text)});
      for (size_t i = 0; i < record.counts.size(); ++i)
        digest.add(absl::HashOf(record.hash, record.counts.size(), i), record.counts[i], options);
      counters += record.counts.size();
      if (options.details(digest.name))
        digest.detail = fmt::format("hash {:#018x}: {}\n", record.hash, fmt::join(record.counts, " "));
    }
  }
  inspection.totals = {{"Counters", counters}};
  inspection.binary_ids = inputs.binary_ids;
  inspection.part = options.of_context_sensitive ? Part::context_sensitive : Part::main;
  return inspection;
}

// Allocations go to the function that makes them. Only a raw dump has its name, so a comparison uses the
// GUID.
Inspection inspect_heap(const AsStored& stored, memprof::Merged merged, const InspectOptions& options) {
  memprof::Extras& extras = merged.extras;
  const memprof::Profile heap{std::move(merged.stacks), std::move(extras.data),
                              extras.stored_schema | extras.written_schema};
  Inspection inspection{.unit = "allocations", .part = Part::heap};
  u64 bytes = 0;
  for (const auto& [stack, sites] : heap.stacks) {
    if (sites.allocations.empty()) continue;
    const auto& [owner, block] = *sites.allocations.begin();
    const memprof::Guid function = stack.empty() ? owner : stack.front().function;
    const bool has_name = !options.wants_counts && extras.names.contains(function);
    FunctionDigest& digest = inspection.functions.emplace_back(
        FunctionDigest{has_name ? extras.names[function] : fmt::format("{:#x}", function)});
    digest.add(absl::HashOf(stack), narrow(block.values[memprof::field::count]), options);
    add_to(bytes, narrow(block.values[memprof::field::total_size]));
    if (options.details(digest.name)) memprof::write_allocation(digest.detail, stack, block, heap.schema);
  }
  const memprof::Summary summary = summarise(heap);
  inspection.totals = {
      {"Contexts", summary.contexts}, {"Cold contexts", summary.cold_contexts}, {"Bytes allocated", bytes}};
  inspection.binary_ids = std::move(extras.build_ids);
  if (options.of_heap && !options.wants_counts) {
    inspection.listing =
        stored.segments.empty() ? write_yaml(heap) : list_raw_heap(stored, heap, extras.names);
  }
  return inspection;
}

}  // namespace

void AsStored::add(const DecodedFile& file, const RecordList& list, std::span<const Placement> known,
                   InputIndex input) {
  std::vector<Record>& all = records[input];
  if (const auto* payload = std::get_if<Payload>(&file)) all = payload->records;
  if (const auto* raw = std::get_if<RawFile>(&file)) {
    for (const Run& run : raw->runs) std::ranges::move(records_of(run), std::back_inserter(all));
  }
  if (const auto* listed = std::get_if<ListedFile>(&file); listed != nullptr && listed->has_counts) {
    all = records_of(list, listed->placements, known);
    for (std::string_view rest = list.version == 0 ? listed->bytes : ""; !rest.empty();) {
      const std::string_view line = take_line(rest);
      if (const size_t colon = line.rfind(':'); colon != std::string_view::npos)
        targets.emplace(line.substr(0, colon));
    }
  }
  const auto* heap = std::get_if<HeapDumps>(&file);
  if (heap == nullptr) return;
  std::set<std::string_view> listed;
  for (const memprof::Dump& dump : heap->dumps) {
    raw_heap_version = std::max(raw_heap_version, dump.version);
    for (memprof::Segment segment : dump.segments) {
      if (!listed.insert(segment.build_id).second) continue;
      segment.build_id = *build_ids.emplace(segment.build_id).first;
      segments[input].push_back(segment);
    }
  }
}

void AsStored::add(AsStored other) {
  records.merge(other.records);
  targets.merge(other.targets);
  raw_heap_version = std::max(raw_heap_version, other.raw_heap_version);
  for (auto& [input, list] : other.segments) {
    for (memprof::Segment& segment : list) segment.build_id = *build_ids.emplace(segment.build_id).first;
  }
  segments.merge(other.segments);
}

Inspection inspect(const AsStored& stored, const Provenance& inputs, memprof::Merged heap,
                   const InspectOptions& options) {
  const bool has_counters =
      std::ranges::any_of(stored.records, [](const auto& file) { return !file.second.empty(); });
  if (options.of_heap || (!has_counters && !heap.stacks.empty()))
    return inspect_heap(stored, std::move(heap), options);
  Inspection inspection = inspect_counters(stored, inputs, options);
  if (!options.wants_counts) inspection.listing = list_records(stored, inputs, options);
  if (options.of_context_sensitive) return inspection;

  InspectOptions in_brief;
  in_brief.wants_counts = options.wants_counts;
  in_brief.of_context_sensitive = true;
  if ((inputs.flags & flag::ir) != 0) inspection.others.push_back(inspect_counters(stored, inputs, in_brief));
  inspection.others.push_back(inspect_heap(stored, std::move(heap), in_brief));
  std::erase_if(inspection.others, [](const Inspection& other) { return other.functions.empty(); });
  return inspection;
}

void note_other_parts(const Inspection& inspection, Diagnostics& diagnostics) {
  for (const Inspection& other : inspection.others) {
    const PartNames names = names_of(other.part);
    diagnostics.note(Message(diag::part_not_shown,
                             "left out: {}, with a total count of {}; to see that part, pass {}",
                             plural(other.functions.size(), fmt::format("{} record", names.prose)),
                             total_of(other), names.option));
  }
}

}  // namespace profuse::instr
