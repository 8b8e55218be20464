#include "stages/merge/instr_sums.h"

#include <algorithm>

#include "stages/common/parallel.h"

namespace profuse::instr {
namespace {

u64 pack(u32 function, Site site) { return u64{function} << 32U | u64{site.kind} << 16U | site.index; }
u32 function_of(u64 packed) { return static_cast<u32>(packed >> 32U); }
Site site_of(u64 packed) { return {static_cast<u16>(packed >> 16U), static_cast<u16>(packed)}; }

// Adds all of `sums` into the first, in a tree of parallel rounds.
void reduce(std::span<LayoutSums* const> sums, const Kernels& kernels) {
  for (size_t left = sums.size(); left > 1; left -= left / 2) {
    side_by_side(left / 2, [&](size_t i) { sums[i]->add(*sums[left - 1 - i], kernels); });
  }
}

}  // namespace

LayoutSums::LayoutSums(std::shared_ptr<const Layout> layout, size_t bitmap_size)
    : layout_(std::move(layout)), slots_(layout_->slot_count), bitmap_(bitmap_size) {}

void LayoutSums::add(const Run& run, u64 weight, InputIndex input, const Kernels& kernels) {
  kernels.add(slots_.data(), run.slots.data(), slots_.size(), weight);
  std::ranges::transform(bitmap_, run.image.bitmap, bitmap_.begin(),
                         [](u8 held, char more) { return static_cast<u8>(held | static_cast<u8>(more)); });
  for (const auto& [function, seen] : run.values) {
    add_to(values_[{pack(function, seen.site), seen.value}], seen.count, weight);
  }
  origin_ = std::min(origin_, input);
}

void LayoutSums::add(const LayoutSums& other, const Kernels& kernels) {
  kernels.add(slots_.data(), reinterpret_cast<const char*>(other.slots_.data()), slots_.size(), 1);
  std::ranges::transform(bitmap_, other.bitmap_, bitmap_.begin(), std::bit_or<>());
  for (const auto& [key, count] : other.values_) add_to(values_[key], count);
  origin_ = std::min(origin_, other.origin_);
}

void LayoutSums::flush(RecordShards& shards) const {
  const std::vector<RawFunction>& functions = layout_->records.functions;

  std::vector<std::pair<ValueKey, u64>> sorted(values_.begin(), values_.end());
  std::ranges::sort(sorted);
  std::vector<SiteValue> values;
  values.reserve(sorted.size());
  std::vector<size_t> first_values(functions.size() + 1);
  for (const auto& [key, count] : sorted) {
    values.push_back({site_of(key.first), key.second, count});
    ++first_values[function_of(key.first) + 1];
  }
  std::partial_sum(first_values.begin(), first_values.end(), first_values.begin());

  shards.add_batch(
      functions.size(), [&](size_t i) { return functions[i].name_hash; },
      [&](RecordShard& shard, size_t i) {
        const RawFunction& function = functions[i];
        shard.add({layout_->names[i], function.hash,
                   std::span(slots_).subspan(layout_->first_slots[i], function.counters),
                   std::span(bitmap_).subspan(function.bitmap_offset, function.bitmap_size),
                   std::span(values).subspan(first_values[i], first_values[i + 1] - first_values[i]),
                   function.sites, origin_});
      });
}

size_t LayoutSums::memory() const {
  return slots_.size() * sizeof(u64) + bitmap_.size() + values_.capacity() * (sizeof(ValueKey) + sizeof(u64));
}

void Provenance::add(const Provenance& other) {
  flags |= other.flags;
  indexed_version = std::max(indexed_version, other.indexed_version);
  has_wide_hashes |= other.has_wide_hashes;
  has_narrow_hashes |= other.has_narrow_hashes;
  unsure_hashes.add(other.unsure_hashes);
  binary_ids.insert(other.binary_ids.begin(), other.binary_ids.end());
  vtable_names.insert(other.vtable_names.begin(), other.vtable_names.end());
}

void LocalSums::add(const RawFile& file, u64 weight, InputIndex input) {
  add_provenance(file);
  for (const Run& run : file.runs) {
    auto found = sums_.find(run.layout.get());
    if (found == sums_.end()) {
      make_room();
      found = sums_.try_emplace(run.layout.get(), run.layout, run.image.bitmap.size()).first;
      for (const Name* name : run.layout->vtable_names) provenance_.vtable_names.insert(name->text);
    } else {
      used_ -= found->second.memory();
    }
    found->second.add(run, weight, input, *kernels_);
    used_ += found->second.memory();
  }
}

void LocalSums::add_provenance(const RawFile& file) {
  for (const std::string_view id : file.binary_ids) provenance_.binary_ids.emplace(id);
  provenance_.indexed_version = std::max(provenance_.indexed_version, file.indexed_version);
  if (file.hashes.scheme() == HashEvidence::Scheme::unsure) provenance_.unsure_hashes.add(file.hashes);
  for (const Run& run : file.runs) {
    provenance_.flags |= run.image.format.flags & flag::of_counters;
    provenance_.has_wide_hashes |= run.layout->hashes.scheme() == HashEvidence::Scheme::wide;
    provenance_.has_narrow_hashes |= run.layout->hashes.scheme() == HashEvidence::Scheme::narrow;
  }
}

// Only a layout that is new to this thread makes it flush, so a single huge program never does. It flushes no
// more than it must, so that most sums survive a round of files that is a little too large.
void LocalSums::make_room() {
  for (auto held = sums_.begin(); held != sums_.end();) {
    const auto current = held++;
    if (used_ <= budget_ && !current->first->is_evicted()) continue;
    current->second.flush(*shards_);
    used_ -= current->second.memory();
    sums_.erase(current);
  }
}

// Threads that saw the same layout add their arrays first, so each function is looked up once, not once a
// thread.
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
  side_by_side(by_layout.size(), [&](size_t i) {
    reduce(by_layout[i], *all.front()->kernels_);
    by_layout[i].front()->flush(shards);
  });
  for (LocalSums* local : all) local->sums_.clear();

  merged.parts.resize(shard_count);
  side_by_side(shard_count, [&](size_t i) { merged.parts[i] = shards[i].take_sorted(); });
  return merged;
}

}  // namespace profuse::instr
