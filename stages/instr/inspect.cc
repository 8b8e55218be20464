#include "stages/instr/inspect.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/ranges.h>

#include "formats/common/text.h"
#include "stages/common/parallel.h"
#include "stages/inspect/comparison.h"

namespace profuse::diag {
constexpr Diagnostic part_not_shown{"part-not-shown"};
}  // namespace profuse::diag

namespace profuse::instr {
namespace {

std::vector<RecordBatch> records_of(const Run& run) {
  const Layout& layout = *run.layout;
  std::vector<FunctionValue> values = run.values;
  put_in_site_order(values);
  return make_batches(layout.names.size(), [&](size_t i, RecordList& list) {
    const RawFunction& function = layout.records.functions[i];
    if (has_sites(function.sites)) {
      for (const FunctionValue& value : std::ranges::equal_range(values, i, {}, &FunctionValue::function))
        list.values.push_back({static_cast<u32>(list.records.size()), value.seen});
    }
    list.records.push_back({layout.names[i]->text, function.name_hash, function.hash, function.counters,
                            function.bitmap_size, function.sites});
    for (size_t k = 0; k < function.counters; ++k)
      list.counts.push_back(
          load<u64>(&run.slots[(layout.first_slots[i] + k) * sizeof(u64)], std::endian::native));
    const std::string_view bitmap = run.image.bitmap.substr(function.bitmap_offset, function.bitmap_size);
    list.bitmaps.insert(list.bitmaps.end(), bitmap.begin(), bitmap.end());
  });
}

std::vector<RecordBatch> records_of(const Payload& payload) {
  return make_batches(payload.records.size(), [&](size_t i, RecordList& list) {
    const Record& record = payload.records[i];
    for (const SiteValue& value : record.values)
      list.values.push_back({static_cast<u32>(list.records.size()), value});
    list.records.push_back({record.name->text, record.name->hash, record.hash,
                            static_cast<u32>(record.counts.size()), static_cast<u32>(record.bitmap.size()),
                            record.sites});
    // A sum that has saturated must not pass for a pseudo count.
    list.counts.push_back(std::min(record.counts.front(), record.is_pseudo ? saturated : largest_count));
    list.counts.insert(list.counts.end(), record.counts.begin() + 1, record.counts.end());
    list.bitmaps.insert(list.bitmaps.end(), record.bitmap.begin(), record.bitmap.end());
  });
}

Description describe(const RawFile& file) {
  Description description;
  description.is_raw = true;
  for (const Run& run : file.runs) {
    const RawFormat& format = run.image.format;
    description.flags |= format.flags;
    description.version = format.flags | format.version;
    description.records.add(records_of(run));
    for (const Name* name : run.layout->vtable_names) description.other_names.emplace(name->text);
  }
  description.binary_ids.assign(file.binary_ids.begin(), file.binary_ids.end());
  if (!file.trace.empty()) description.traces = {1, {{1, file.trace}}};
  return description;
}

Description describe(const ListedFile& file, RecordList& list, std::vector<RecordBatch> batches) {
  if (!list.has_fed_sink) batches.emplace_back(list);
  Description description{list.flags,
                          list.version,
                          StoredRecords(std::move(batches)),
                          {list.binary_ids.begin(), list.binary_ids.end()},
                          {list.vtable_names.begin(), list.vtable_names.end()},
                          std::move(list.traces),
                          {}};
  // A text profile spells the targets of its calls as "NAME:COUNT".
  for (std::string_view text = list.version == 0 ? file.bytes : ""; !text.empty();) {
    const std::string_view line = take_line(text);
    if (const size_t colon = line.rfind(':'); colon != std::string_view::npos)
      description.other_names.emplace(line.substr(0, colon));
  }
  return description;
}

Description describe(Payload& payload) {
  Provenance& inputs = payload.provenance;
  Description description{inputs.flags,
                          0,
                          StoredRecords(records_of(payload)),
                          {inputs.binary_ids.begin(), inputs.binary_ids.end()},
                          std::move(inputs.vtable_names),
                          {inputs.traces.stream_size},
                          {}};
  // A damaged partial merge may claim any number of copies.
  constexpr u64 max_copies = 1000;
  for (const auto& [key, copies] : inputs.traces.copies)
    description.traces.sample.insert(description.traces.sample.end(), std::min(copies, max_copies),
                                     key.trace);
  return description;
}

Inspection digest_counters(const Description& counts, bool of_context_sensitive,
                           const InspectOptions& options) {
  Inspection inspection{counts.is_ir() ? "IR counters" : "front-end counters"};
  u64 counters = 0;
  for (size_t index = 0; index < counts.records.size(); ++index) {
    const PackedRecord record = counts.records[index];
    if (!counts.is_in_part(record, of_context_sensitive) || record.is_pseudo()) continue;
    FunctionDigest& digest = inspection.functions.emplace_back(FunctionDigest{std::string(record.name)});
    for (size_t i = 0; i < record.counts.size(); ++i)
      digest.add(absl::HashOf(record.hash, record.counts.size(), i), record.counts[i], options);
    digest.version = absl::HashOf(record.hash, record.counts.size());
    counters += record.counts.size();
    if (options.details(digest.name))
      digest.detail = fmt::format("hash {:#018x}: {}\n", record.hash, fmt::join(record.counts, " "));
  }
  inspection.totals = {{"Counters", counters}};
  inspection.binary_ids = {counts.binary_ids.begin(), counts.binary_ids.end()};
  if (of_context_sensitive) inspection.part = {"context_sensitive", "context-sensitive", "--showcs"};
  return inspection;
}

std::vector<Inspection> digest_other_parts(const Inspector::Merged& merged, bool wants_counts) {
  const InspectOptions in_brief{.function = "", .wants_counts = wants_counts};
  std::vector<Inspection> others;
  if (merged.counts.is_ir()) others.push_back(digest_counters(merged.counts, true, in_brief));
  others.push_back(memprof::digest(merged.heap, merged.heap_files, in_brief));
  std::erase_if(others, [](const Inspection& other) { return other.functions.empty(); });
  return others;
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

// Placing the records checks each name against its hash, which takes longer than all the rest of a listing.
Inspector::File Inspector::decode(Local& local, const InputFile& input, FileFacts& facts) {
  if (show_->contents != Contents::description) return {merging_.decode(local, input, facts), input.keep};
  std::vector<RecordBatch> batches;
  const RecordSink sink{parallel_for, [&](size_t count) { batches.assign(count, {}); },
                        [&](size_t number, RecordList& batch) { batches[number] = RecordBatch(batch); }};
  Stages::File decoded = merging_.read(local, input, facts, &sink);
  return {std::move(decoded), input.keep, std::move(batches)};
}

void Inspector::accumulate(Local& local, File& file, u64 weight, InputIndex input) {
  Description& counts = local.files[input];
  if (const auto* raw = std::get_if<RawFile>(&file.decoded)) {
    counts.add(describe(*raw));
    return;
  }
  if (auto* listed = std::get_if<ListedFile>(&file.decoded)) {
    counts.add(describe(*listed, local.listed.list, std::move(file.batches)));
    if (file.keep) counts.owners.push_back(file.keep());
    listed->has_counts = false;
    local.heap_files.add(listed->heap, listed->heap_sites, input);
  } else if (auto* payload = std::get_if<Payload>(&file.decoded)) {
    counts.add(describe(*payload));
    payload->records.clear();
  } else if (const auto* dumps = std::get_if<HeapDumps>(&file.decoded)) {
    local.heap_files.add(dumps->dumps, dumps->contexts, local.heap.known, input);
    local.heap.add_histograms(dumps->contexts, weight);
  }
  Stages::accumulate(local, file.decoded, weight, input);  // only the heap data is left
}

Inspector::Merged Inspector::shard_merge(std::span<Local* const> locals) {
  Merged merged;
  merged.heap = merging_.shard_merge(std::vector<Stages::Local*>(locals.begin(), locals.end())).heap;
  std::map<InputIndex, Description> files;
  for (Local* local : locals) {
    files.merge(local->files);
    merged.heap_files.add(std::move(local->heap_files));
  }
  absl::flat_hash_set<std::string> earlier_ids;
  for (auto& [input, file] : files) {
    std::erase_if(file.binary_ids, [&](const std::string& id) { return earlier_ids.contains(id); });
    earlier_ids.insert(file.binary_ids.begin(), file.binary_ids.end());
    merged.counts.add(std::move(file));
  }
  merged.counts.owners.push_back(merging_.names());
  return merged;
}

Inspection Inspector::inspect(Merged merged, Diagnostics& diagnostics) const {
  const bool wants_digests = show_->contents != Contents::description;
  const bool wants_description = show_->contents != Contents::digests;
  const bool has_only_heap = merged.counts.records.size() == 0 && !merged.heap.stacks.empty() &&
                             (!show_->prefers_counters || merged.counts.version == 0);
  if (show_->of_heap || has_only_heap) {
    Inspection inspection = memprof::digest(merged.heap, merged.heap_files, *options_);
    if (show_->of_heap && wants_description)
      inspection.description = memprof::describe(std::move(merged.heap), std::move(merged.heap_files));
    return inspection;
  }

  Inspection inspection;
  if (wants_digests) inspection = digest_counters(merged.counts, show_->of_context_sensitive, *options_);
  if (!show_->of_context_sensitive && (wants_digests || options_->notes_other_parts))
    inspection.others = digest_other_parts(merged, options_->wants_counts);
  if (options_->notes_other_parts) note_other_parts(inspection, diagnostics);
  if (wants_description)
    inspection.description = std::make_shared<const Description>(std::move(merged.counts));
  return inspection;
}

}  // namespace profuse::instr
