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

void add_slots(std::span<u64> sums, std::string_view counts, u64 weight, const Kernels& kernels) {
  for_each_stretch(counts.size(), sizeof(u64), [&](size_t first, size_t size) {
    kernels.add(&sums[first / sizeof(u64)], &counts[first], size / sizeof(u64), weight);
  });
}

}  // namespace

void DenseSums::add_value(u32 function, const SiteValue& seen, u64 weight) {
  add_to(values[{u64{function} << 32U | u64{seen.site.kind} << 16U | seen.site.index, seen.value}],
         seen.count, weight);
}

void DenseSums::add(const DenseSums& other, const Kernels& kernels) {
  slots.resize(std::max(slots.size(), other.slots.size()));
  bitmap.resize(std::max(bitmap.size(), other.bitmap.size()));
  add_slots(slots, {reinterpret_cast<const char*>(other.slots.data()), other.slots.size() * sizeof(u64)}, 1,
            kernels);
  std::ranges::transform(bitmap, other.bitmap, bitmap.begin(), std::bit_or<>());
  for (const auto& [key, count] : other.values) add_to(values[key], count);
}

void DenseSums::list_values(size_t functions) {
  if (values.empty()) return;
  first_values_.assign(functions + 2, 0);
  for (const auto& [key, count] : values) ++first_values_[function_of(key.first) + 2];
  std::partial_sum(first_values_.begin(), first_values_.end(), first_values_.begin());
  listed_values_.resize(values.size());
  for (const auto& [key, count] : values)
    listed_values_[first_values_[function_of(key.first) + 1]++] = {site_of(key.first), key.second, count};
  decltype(values)().swap(values);
}

RecordView DenseSums::view(size_t index, const Placement& function, InputIndex origin) const {
  RecordView view{.name = function.name,
                  .hash = function.hash,
                  .counts = std::span(slots).subspan(function.first_slot, function.counters),
                  .bitmap = std::span(bitmap).subspan(function.bitmap_offset, function.bitmap_size),
                  .sites = function.sites,
                  .origin = origin};
  if (!first_values_.empty() && has_sites(function.sites))
    view.values = std::span(listed_values_)
                      .subspan(first_values_[index], first_values_[index + 1] - first_values_[index]);
  return view;
}

LayoutSums::LayoutSums(std::shared_ptr<const Layout> layout, size_t bitmap_size)
    : layout_(std::move(layout)) {
  sums_.slots.resize(layout_->slot_count);
  sums_.bitmap.resize(bitmap_size);
}

void LayoutSums::add(const Run& run, u64 weight, InputIndex input, const Kernels& kernels) {
  add_slots(sums_.slots, run.slots, weight, kernels);
  std::ranges::transform(sums_.bitmap, run.image.bitmap, sums_.bitmap.begin(),
                         [](u8 held, char more) { return static_cast<u8>(held | static_cast<u8>(more)); });
  for (const auto& [function, seen] : run.values) sums_.add_value(function, seen, weight);
  origin_ = std::min(origin_, input);
}

void LayoutSums::add(const LayoutSums& other, const Kernels& kernels) {
  sums_.add(other.sums_, kernels);
  origin_ = std::min(origin_, other.origin_);
}

void flush(std::vector<LayoutSums> all, RecordShards& shards) {
  struct Place {
    u32 sums;
    u32 function;
  };
  std::vector<Place> places;
  places.reserve(std::transform_reduce(all.begin(), all.end(), size_t{0}, std::plus<>(),
                                       [](const LayoutSums& sums) { return sums.layout_->names.size(); }));
  for (u32 i = 0; i < all.size(); ++i) {
    for (u32 function = 0; function < all[i].layout_->names.size(); ++function)
      places.push_back({i, function});
  }
  parallel_for(all.size(), [&](size_t i) { all[i].sums_.list_values(all[i].layout_->names.size()); });
  shards.add_renamed(
      places.size(), [&](size_t i) { return all[places[i].sums].layout_->names[places[i].function]; },
      [&](size_t i) {
        const LayoutSums& sums = all[places[i].sums];
        return sums.sums_.view(places[i].function, placement_of(*sums.layout_, places[i].function),
                               sums.origin_);
      },
      [&](size_t i) {
        const Layout& layout = *all[places[i].sums].layout_;
        prefetch(&layout.records.functions[places[i].function], sizeof(RawFunction));
        prefetch(static_cast<const void*>(&layout.names[places[i].function]));
        prefetch(&layout.first_slots[places[i].function]);
      });
  parallel_for(all.size(), [&](size_t i) { all[i] = {}; });
}

void ListSums::add(const RecordList& list, const KnownRecords& known, std::span<const u32> indexes,
                   u64 weight, InputIndex input, RecordShards& shards) {
  const std::span<const Placement> functions = known.placements.items();
  sums_.slots.resize(known.slot_count);
  sums_.bitmap.resize(known.bitmap_size);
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

void ListSums::add(ListSums other, const Kernels& kernels) {
  if (other.origins_.size() > origins_.size()) std::swap(*this, other);
  sums_.add(other.sums_, kernels);
  std::ranges::transform(origins_, other.origins_, origins_.begin(), std::ranges::min);
}

void ListSums::flush(std::span<const Placement> functions, RecordShards& shards) && {
  sums_.list_values(origins_.size());
  shards.add_renamed(
      origins_.size(), [&](size_t i) { return functions[i].name; },
      [&](size_t i) { return sums_.view(i, functions[i], origins_[i]); },
      [&](size_t i) {
        prefetch(&functions[i], sizeof(Placement));
        prefetch(&origins_[i]);
      });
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
