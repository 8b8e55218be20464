#include "stages/instr/merge/dense.h"

#include <algorithm>
#include <numeric>

namespace profuse::instr {
namespace {

u32 function_of(u64 packed) { return static_cast<u32>(packed >> 32U); }
Site site_of(u64 packed) { return {static_cast<u16>(packed >> 16U), static_cast<u16>(packed)}; }

Placement placement_of(const Layout& layout, size_t index) {
  const RawFunction& function = layout.records.functions[index];
  return {layout.names[index],    function.hash,     layout.first_slots[index],
          function.bitmap_offset, function.counters, function.bitmap_size,
          function.sites};
}

Record blank_record(const Placement& function, InputIndex input) {
  return {.name = function.name,
          .hash = function.hash,
          .counts = Counters(function.counters),
          .bitmap = std::vector<u8>(function.bitmap_size),
          .sites = function.sites,
          .origin = input};
}

}  // namespace

void DenseSums::add_value(u32 function, const SiteValue& seen, u64 weight) {
  add_to(values[{u64{function} << 32U | u64{seen.site.kind} << 16U | seen.site.index, seen.value}],
         seen.count, weight);
}

void DenseSums::flush(std::span<const Placement> functions, std::span<const InputIndex> origins,
                      RecordShards& shards) const {
  std::vector<std::pair<ValueKey, u64>> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  std::vector<SiteValue> listed;
  listed.reserve(sorted.size());
  std::vector<size_t> first_values(functions.size() + 1);
  for (const auto& [key, count] : sorted) {
    listed.push_back({site_of(key.first), key.second, count});
    ++first_values[function_of(key.first) + 1];
  }
  std::partial_sum(first_values.begin(), first_values.end(), first_values.begin());

  shards.add_renamed(
      functions.size(), [&](size_t i) { return functions[i].name; },
      [&](size_t i) {
        const Placement& function = functions[i];
        return RecordView{
            .name = function.name,
            .hash = function.hash,
            .counts = std::span(slots).subspan(function.first_slot, function.counters),
            .bitmap = std::span(bitmap).subspan(function.bitmap_offset, function.bitmap_size),
            .values = std::span(listed).subspan(first_values[i], first_values[i + 1] - first_values[i]),
            .sites = function.sites,
            .origin = origins[i]};
      });
}

size_t DenseSums::memory() const {
  return slots.size() * sizeof(u64) + bitmap.size() + values.capacity() * (sizeof(ValueKey) + sizeof(u64));
}

LayoutSums::LayoutSums(std::shared_ptr<const Layout> layout, size_t bitmap_size)
    : layout_(std::move(layout)),
      sums_{std::vector<u64>(layout_->slot_count), std::vector<u8>(bitmap_size), {}} {}

void LayoutSums::add(const Run& run, u64 weight, InputIndex input, const Kernels& kernels) {
  kernels.add(sums_.slots.data(), run.slots.data(), sums_.slots.size(), weight);
  std::ranges::transform(sums_.bitmap, run.image.bitmap, sums_.bitmap.begin(),
                         [](u8 held, char more) { return static_cast<u8>(held | static_cast<u8>(more)); });
  for (const auto& [function, seen] : run.values) sums_.add_value(function, seen, weight);
  origin_ = std::min(origin_, input);
}

void LayoutSums::add(const LayoutSums& other, const Kernels& kernels) {
  kernels.add(sums_.slots.data(), reinterpret_cast<const char*>(other.sums_.slots.data()), sums_.slots.size(),
              1);
  std::ranges::transform(sums_.bitmap, other.sums_.bitmap, sums_.bitmap.begin(), std::bit_or<>());
  for (const auto& [key, count] : other.sums_.values) add_to(sums_.values[key], count);
  origin_ = std::min(origin_, other.origin_);
}

void LayoutSums::flush(RecordShards& shards) const {
  std::vector<Placement> functions;
  functions.reserve(layout_->names.size());
  for (size_t i = 0; i < layout_->names.size(); ++i) functions.push_back(placement_of(*layout_, i));
  sums_.flush(functions, std::vector(functions.size(), origin_), shards);
}

void ListSums::add(const RecordList& list, std::span<const u32> indexes, u64 weight, InputIndex input,
                   RecordShards& shards) {
  const std::span<const Placement> functions = known.placements();
  sums_.slots.resize(known.slot_count());
  sums_.bitmap.resize(known.bitmap_size());
  origins_.resize(functions.size(), no_input);
  for (const u32 blank : list.blanks) origins_[blank] = std::min(origins_[blank], input);
  std::vector<Record> others;

  const u64* counts = list.counts.data();
  const u8* bitmap = list.bitmaps.data();
  auto value = list.values.begin();
  for (u32 i = 0; i < indexes.size(); ++i) {
    const Placement& function = functions[indexes[i]];
    const bool is_pseudo = counts[0] > largest_count;
    if (is_pseudo) {
      Record& record = others.emplace_back(blank_record(function, input));
      record.counts.assign(counts, counts + function.counters);
      record.is_pseudo = true;
    } else {
      for (u32 k = 0; k < function.counters; ++k)
        add_to(sums_.slots[function.first_slot + k], counts[k], weight);
      for (u32 k = 0; k < function.bitmap_size; ++k) sums_.bitmap[function.bitmap_offset + k] |= bitmap[k];
      origins_[indexes[i]] = std::min(origins_[indexes[i]], input);
    }
    for (; value != list.values.end() && value->function == i; ++value) {
      if (!is_pseudo) sums_.add_value(indexes[i], value->seen, weight);
    }
    counts += function.counters;
    bitmap += function.bitmap_size;
  }
  for (const auto& [i, bits] : list.uniformity_bits) {
    Record& record = others.emplace_back(blank_record(functions[indexes[i]], input));
    record.uniformity.resize(record.counts.size());
    for (size_t k = 0; k < record.counts.size() && k / 8 < bits.size(); ++k) {
      record.uniformity[k].is_divergent = (static_cast<u8>(bits[k / 8]) >> k % 8 & 1U) == 0;
    }
  }
  shards.add_renamed(others);
}

void ListSums::flush(RecordShards& shards) {
  sums_.flush(known.placements().first(origins_.size()), origins_, shards);
  sums_ = {};
  std::exchange(origins_, {});
  known.forget();
}

void add_uniformity(const Run& run, u64 weight, InputIndex input, RecordShards& shards) {
  std::vector<Record> records;
  for (size_t i = 0; i < run.layout->names.size(); ++i) {
    const Placement function = placement_of(*run.layout, i);
    const char* uniform =
        run.image.uniform_counters_of(run.layout->records.functions[i].record, function.counters);
    Record& record = records.emplace_back(blank_record(function, input));
    for (size_t k = 0; k < function.counters; ++k) {
      const u64 count = load<u64>(&run.slots[(function.first_slot + k) * sizeof(u64)], std::endian::native);
      record.uniformity.push_back(
          {saturating_multiply(load<u64>(uniform + k * sizeof(u64), run.image.format.order), weight),
           saturating_multiply(count, weight)});
    }
  }
  shards.add_renamed(records);
}

}  // namespace profuse::instr
