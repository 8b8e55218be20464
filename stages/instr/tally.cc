#include "stages/instr/tally.h"

#include "stages/memprof/tally.h"

namespace profuse::instr {
namespace {

// Most functions of most runs have only zeros, so the name is not touched until a count is found.
void tally_function(const Name* name, u64 hash, const char* counts, size_t size, Tally& tally) {
  const auto count_at = [&](size_t i) { return load<u64>(counts + i * sizeof(u64), std::endian::native); };
  size_t i = 0;
  while (i < size && count_at(i) == 0) ++i;
  if (i == size) return;
  const u64 function = absl::HashOf(name->hash, hash, size);
  const bool is_wanted = tally.wants(name->text);
  for (; i < size; ++i) tally.add(function + i, count_at(i), is_wanted);
}

void tally_run(const Run& run, Tally& tally) {
  const Layout& layout = *run.layout;
  for (size_t i = 0; i < layout.names.size(); ++i) {
    const RawFunction& function = layout.records.functions[i];
    tally_function(layout.names[i], function.hash, run.slots.data() + layout.first_slots[i] * sizeof(u64),
                   function.counters, tally);
  }
}

void tally_list(const ListedCounts& listed, Tally& tally) {
  const u64* counts = listed.list.counts.data();
  for (const u32 index : listed.placements) {
    const Placement& function = listed.known.placements[index];
    if (counts[0] <= largest_count)
      tally_function(function.name, function.hash, reinterpret_cast<const char*>(counts), function.counters,
                     tally);
    counts += function.counters;
  }
}

}  // namespace

void tally(const DecodedFile& file, const ListedCounts& counts, const memprof::StackCache& stacks,
           Tally& tally) {
  if (const auto* raw = std::get_if<RawFile>(&file)) {
    for (const Run& run : raw->runs) tally_run(run, tally);
  } else if (const auto* listed = std::get_if<ListedFile>(&file)) {
    if (listed->has_counts) tally_list(counts, tally);
    memprof::tally(listed->heap.stacks, tally);
  } else if (const auto* dumps = std::get_if<HeapDumps>(&file)) {
    memprof::tally(dumps->contexts, stacks, tally);
  } else if (const auto* yaml = std::get_if<HeapYaml>(&file)) {
    memprof::tally(yaml->heap.stacks, tally);
  } else {
    const auto& payload = std::get<Payload>(file);
    for (const Record& record : payload.records) {
      if (record.is_pseudo) continue;
      tally_function(record.name, record.hash, reinterpret_cast<const char*>(record.counts.data()),
                     record.counts.size(), tally);
    }
    memprof::tally(payload.heap.stacks, tally);
  }
}

}  // namespace profuse::instr
