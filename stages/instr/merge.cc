#include "stages/instr/merge.h"

#include <algorithm>

#include "formats/instr/indexed.h"
#include "stages/common/parallel.h"
#include "stages/instr/revise.h"

namespace profuse::instr {
namespace {

// Adds all of `sums` into the first, in a tree of parallel rounds.
void reduce(std::span<LayoutSums* const> sums, const Kernels& kernels) {
  for (size_t left = sums.size(); left > 1; left -= left / 2) {
    parallel_for(left / 2, [&](size_t i) { sums[i]->add(*sums[left - 1 - i], kernels); });
  }
}

}  // namespace

void LocalSums::add(const RawFile& file, u64 weight, InputIndex input) {
  add_provenance(file);
  for (const Run& run : file.runs) {
    auto found = sums_.find(run.layout.get());
    if (found == sums_.end()) {
      make_room();
      found = sums_.try_emplace(run.layout.get(), run.layout, run.image.bitmap.size()).first;
      for (const Name* name : run.layout->vtable_names)
        provenance_.vtable_names.emplace(shards_->renamed(name)->text);
    } else {
      used_ -= found->second.memory();
    }
    found->second.add(run, weight, input, *kernels_);
    used_ += found->second.memory();
    if (!run.image.uniform_counters.empty()) add_uniformity(run, weight, input, *shards_);
  }
  if (file.trace.empty()) return;
  add_trace({weight, file.trace}, true);
  add_to(provenance_.traces.stream_size, 1);
}

void LocalSums::add(const RecordList& list, std::span<const u32> indexes, u64 weight, InputIndex input) {
  add_provenance(list);
  listed_.add(list, indexes, weight, input, *shards_);
}

void LocalSums::add(const Provenance& inputs, std::vector<Record> records, u64 weight, InputIndex input) {
  provenance_.add(inputs, weight);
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

void LocalSums::add_provenance(const RecordList& list) {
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
    const Placement& function = listed_.known.placements()[blank];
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

// This runs only for a layout that is new to the thread, so merging a single huge program never flushes. It
// flushes no more than it must, so that most sums survive when the set of programs is a little too large.
void LocalSums::make_room() {
  for (auto held = sums_.begin(); held != sums_.end();) {
    const auto current = held++;
    if (used_ <= budget_ && !current->first->is_evicted()) continue;
    current->second.flush(*shards_);
    used_ -= current->second.memory();
    sums_.erase(current);
  }
}

// The arrays of threads that saw the same layout are added together first, so that each function is looked up
// in the shards once, and not once for each thread.
Merged shard_merge(std::span<LocalSums* const> all, RecordShards& shards) {
  Merged merged;
  absl::flat_hash_map<const Layout*, size_t> positions;
  std::vector<std::vector<LayoutSums*>> by_layout;
  for (LocalSums* local : all) {
    merged.provenance.add(local->provenance_);
    for (auto& [layout, sums] : local->sums_) {
      const auto [position, is_new] = positions.try_emplace(layout, by_layout.size());
      if (is_new) by_layout.emplace_back();
      by_layout[position->second].push_back(&sums);
    }
  }
  parallel_for(by_layout.size(), [&](size_t i) {
    reduce(by_layout[i], *all.front()->kernels_);
    by_layout[i].front()->flush(shards);
    for (LayoutSums* sums : by_layout[i]) *sums = {};
  });
  for (LocalSums* local : all) local->sums_.clear();
  merged.parts = shards.take();
  return merged;
}

void TraceSums::add(const TraceSums& other, u64 weight) {
  for (const auto& [stored, count] : other.copies) {
    Key key = stored;
    if (key.follows_weight) key.trace.weight = saturating_multiply(key.trace.weight, weight);
    add_to(copies[std::move(key)], count);
  }
  add_to(stream_size, other.stream_size);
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
