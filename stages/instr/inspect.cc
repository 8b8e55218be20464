#include "stages/instr/inspect.h"

#include <fmt/ranges.h>

#include "formats/common/text.h"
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

Inspection inspect_counters(const AsStored& stored, const Provenance& inputs, const ShowRequest& options) {
  Inspection inspection{(inputs.flags & flag::ir) != 0 ? "IR counters" : "front-end counters"};
  u64 counters = 0;
  for (const auto& [input, records] : stored.records) {
    for (const Record& record : records) {
      if (record.is_pseudo || ((inputs.flags & flag::ir) != 0 &&
                               is_context_sensitive(record.hash) != options.show.of_context_sensitive))
        continue;
      FunctionDigest& digest =
          inspection.functions.emplace_back(FunctionDigest{std::string(record.name->text)});
      for (size_t i = 0; i < record.counts.size(); ++i)
        digest.add(absl::HashOf(record.hash, record.counts.size(), i), record.counts[i], options);
      digest.version = absl::HashOf(record.hash, record.counts.size());
      counters += record.counts.size();
      if (options.details(digest.name))
        digest.detail = fmt::format("hash {:#018x}: {}\n", record.hash, fmt::join(record.counts, " "));
    }
  }
  inspection.totals = {{"Counters", counters}};
  inspection.binary_ids = inputs.binary_ids;
  if (options.show.of_context_sensitive)
    inspection.part = {"context_sensitive", "context-sensitive", "--showcs"};
  return inspection;
}

// A text profile spells the targets of its calls as "NAME:COUNT".
void add_targets(std::string_view text, std::set<std::string>& targets) {
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    if (const size_t colon = line.rfind(':'); colon != std::string_view::npos)
      targets.emplace(line.substr(0, colon));
  }
}

void note_other_parts(const Inspection& inspection, Diagnostics& diagnostics) {
  for (const Inspection& other : inspection.others) {
    diagnostics.note(Message(diag::part_not_shown,
                             "left out: {}, with a total count of {}; to see that part, pass {}",
                             plural(other.functions.size(), fmt::format("{} record", other.part.prose)),
                             total_of(other), other.part.option));
  }
}

}  // namespace

void AsStored::add(AsStored other) {
  records.merge(other.records);
  targets.merge(other.targets);
  dumps.add(std::move(other.dumps));
}

void Inspector::accumulate(Local& local, File& file, u64 weight, InputIndex input) {
  std::vector<Record>& records = local.stored.records[input];
  if (const auto* payload = std::get_if<Payload>(&file)) {
    records.insert(records.end(), payload->records.begin(), payload->records.end());
  } else if (const auto* raw = std::get_if<RawFile>(&file)) {
    for (const Run& run : raw->runs) std::ranges::move(records_of(run), std::back_inserter(records));
  } else if (const auto* listed = std::get_if<ListedFile>(&file); listed != nullptr && listed->has_counts) {
    records = records_of(local.listed.list, local.listed.placements, local.listed.known.placements.items());
    if (local.listed.list.version == 0) add_targets(listed->bytes, local.stored.targets);
  } else if (const auto* heap = std::get_if<HeapDumps>(&file)) {
    local.stored.dumps.add(heap->dumps, heap->contexts, local.heap.known, input);
    local.heap.add_histograms(heap->contexts, weight);
  }
  Stages::accumulate(local, file, weight, input);
}

Inspector::Merged Inspector::shard_merge(std::span<Local* const> locals) {
  Merged merged{merging_.shard_merge(std::vector<Stages::Local*>(locals.begin(), locals.end()))};
  for (Local* local : locals) merged.stored.add(std::move(local->stored));
  return merged;
}

Inspection Inspector::inspect(Merged merged, Diagnostics& diagnostics) const {
  const AsStored& stored = merged.stored;
  const Provenance& inputs = merged.counts.provenance;
  const bool has_counters =
      std::ranges::any_of(stored.records, [](const auto& file) { return !file.second.empty(); });
  if (request_.show.of_heap || (!has_counters && !merged.heap.stacks.empty()))
    return memprof::inspect(std::move(merged.heap), stored.dumps, request_,
                            request_.show.of_heap && !request_.wants_counts);

  Inspection inspection = inspect_counters(stored, inputs, request_);
  if (!request_.wants_counts) inspection.listing = list_records(stored, inputs, request_);
  if (request_.show.of_context_sensitive) return inspection;

  ShowRequest in_brief;
  in_brief.wants_counts = request_.wants_counts;
  in_brief.show.of_context_sensitive = true;
  if ((inputs.flags & flag::ir) != 0) inspection.others.push_back(inspect_counters(stored, inputs, in_brief));
  inspection.others.push_back(memprof::inspect(std::move(merged.heap), stored.dumps, in_brief, false));
  std::erase_if(inspection.others, [](const Inspection& other) { return other.functions.empty(); });
  if (request_.notes_other_parts) note_other_parts(inspection, diagnostics);
  return inspection;
}

}  // namespace profuse::instr
