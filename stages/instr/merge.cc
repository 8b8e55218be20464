#include "stages/instr/merge.h"

#include <algorithm>

#include "formats/instr/indexed.h"
#include "stages/common/parallel.h"
#include "stages/instr/revise.h"

namespace profuse::instr {

void LocalSums::add(const RawFile& file, u64 weight, InputIndex input) {
  add_provenance(file);
  for (const Run& run : file.runs) {
    if (shared_->layouts.add(run, weight, input)) {
      for (const Name* name : run.layout->vtable_names)
        provenance_.vtable_names.emplace(shards_->renamed(name)->text);
    }
    if (!run.image.uniform_counters.empty()) add_uniformity(run, weight, input, *shards_);
  }
  if (file.trace.empty()) return;
  add_trace({weight, file.trace}, true);
  add_to(provenance_.traces.stream_size, 1);
  draw_traces();
}

void LocalSums::add(const RecordList& list, const KnownRecords& known, std::span<const u32> indexes,
                    u64 weight, InputIndex input) {
  add_provenance(list, known);
  draw_traces();
  listed_.add(list, known, indexes, weight, input, *shards_);
}

void LocalSums::add(const Provenance& inputs, std::vector<Record> records, u64 weight, InputIndex input) {
  provenance_.add(inputs, weight);
  draw_traces();
  const auto weigh = [weight](u64& count) { count = saturating_multiply(count, weight); };
  for (Record& record : records) {
    record.origin = input;
    for_each_count(record, weigh);
  }
  shards_->add_as_named(records);
}

void LocalSums::add_trace(Trace trace, bool follows_weight) {
  for (u64& function : trace.functions) function = shards_->renamed(function);
  add_to(provenance_.traces.copies[{std::move(trace), follows_weight}], 1);
}

void LocalSums::draw_traces() {
  if (shared_->traces && !provenance_.traces.copies.empty())
    shared_->traces->add(std::exchange(provenance_.traces, {}));
}

void LocalSums::add_provenance(const RecordList& list, const KnownRecords& known) {
  provenance_.flags |= list.flags & (list.has_functions() ? flag::of_output : flag::temporal);
  for (const std::string_view id : list.binary_ids) provenance_.binary_ids.emplace(id);
  for (const std::string& text : list.vtable_names) {
    const Name name{md5_hash(text), text};
    provenance_.vtable_names.emplace(shards_->renamed(&name)->text);
  }
  for (const Trace& trace : list.traces.sample) add_trace(trace, false);
  add_to(provenance_.traces.stream_size, list.traces.stream_size);
  if (list.version == 0) return;
  provenance_.indexed_version = std::max({provenance_.indexed_version, list.version, oldest_written_version});
  if ((list.flags & flag::ir) != 0) return;
  if (list.has_functions()) provenance_.front_end_versions.intersect(VersionRange::of_indexed(list.version));

  // llvm-profdata writes its own version whatever the hashes are, so a file's version counts as evidence of
  // the hash scheme only if its hashes agree.
  bool& has_scheme =
      list.version >= since::narrow_hashes ? provenance_.has_narrow_hashes : provenance_.has_wide_hashes;
  if (has_scheme) return;
  HashEvidence hashes;
  for (const ListedRecord& record : list.records) hashes.add(record.name, record.hash);
  for (const u32 blank : list.blanks) {
    const Placement& function = known.placements[blank];
    if (hashes.could_learn_from(function.hash)) hashes.add(function.name->text, function.hash);
  }
  has_scheme = hashes.scheme() == (list.version >= since::narrow_hashes ? HashEvidence::Scheme::narrow
                                                                        : HashEvidence::Scheme::wide);
}

void LocalSums::add_provenance(const RawFile& file) {
  for (const std::string_view id : file.binary_ids) provenance_.binary_ids.emplace(id);
  provenance_.indexed_version = std::max(provenance_.indexed_version, file.indexed_version);
  if (file.hashes.scheme() == HashEvidence::Scheme::unsure) provenance_.unsure_hashes.add(file.hashes);
  for (const Run& run : file.runs) {
    const RawFormat& format = run.image.format;
    provenance_.flags |= format.flags & flag::of_output;
    if ((format.flags & flag::ir) == 0)
      provenance_.front_end_versions.intersect(VersionRange::of_raw(format.version));
    provenance_.has_wide_hashes |= run.layout->hashes.scheme() == HashEvidence::Scheme::wide;
    provenance_.has_narrow_hashes |= run.layout->hashes.scheme() == HashEvidence::Scheme::narrow;
  }
}

void LocalSums::flush() {
  shared_->layouts.fold();
  shared_->listed.add(std::exchange(listed_, {}),
                      [&](ListSums& sums, ListSums other) { sums.add(std::move(other), *shared_->kernels); });
}

Merged shard_merge(std::span<LocalSums* const> all, SharedSums& shared) {
  Merged merged;
  for (const LocalSums* local : all) merged.provenance.add(local->provenance_);
  if (shared.traces) merged.provenance.traces.add(shared.traces->remainder());
  shared.layouts.flush();
  shared.listed.take().flush(shared.records.take().items(), shared.shards);
  merged.parts = shared.shards.take();
  return merged;
}

void TraceSums::add(const TraceSums& other, u64 weight) {
  for (const auto& [stored, count] : other.copies) {
    Key key = stored;
    if (key.follows_weight) key.trace.weight = saturating_multiply(key.trace.weight, weight);
    add_to(copies[std::move(key)], count);
  }
  add_to(stream_size, other.stream_size);
  add_to(shortened, other.shortened);
  add_to(passed_over, other.passed_over);
}

void Provenance::add(const Provenance& other, u64 weight) {
  flags |= other.flags;
  indexed_version = std::max(indexed_version, other.indexed_version);
  front_end_versions.intersect(other.front_end_versions);
  has_wide_hashes |= other.has_wide_hashes;
  has_narrow_hashes |= other.has_narrow_hashes;
  unsure_hashes.add(other.unsure_hashes);
  binary_ids.insert(other.binary_ids.begin(), other.binary_ids.end());
  vtable_names.insert(other.vtable_names.begin(), other.vtable_names.end());
  traces.add(other.traces, weight);
}

}  // namespace profuse::instr
