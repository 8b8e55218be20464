#include "stages/instr/decode/layout.h"

#include <algorithm>

#include <absl/container/flat_hash_map.h>
#include <absl/hash/hash.h>

#include "formats/common/name_section.h"
#include "stages/common/parallel.h"

namespace profuse::instr {
namespace {

// Returns how many more bytes the counters take in memory than in the file: coverage bytes are widened, and
// shared counters are copied for each record.
u64 growth_of_counters(const RawImage& image, const RawRecords& records) {
  u64 size = 0;
  for (const RawFunction& function : records.functions) size += function.counters * sizeof(u64);
  return size - std::min<u64>(size, image.counters.size());
}

bool has_absolute_counters(const RawFormat& format) { return format.version < 8 && !format.is_correlated; }

std::vector<TableSnapshot::Field> addresses_in_records(const RawFormat& format) {
  std::vector<TableSnapshot::Field> fields = {{format.fields.function_pointer, format.pointer_size},
                                              {format.fields.values_pointer, format.pointer_size}};
  if (has_absolute_counters(format)) fields.push_back({RecordFields::counter_pointer, format.pointer_size});
  return fields;
}

TableSnapshot snapshot_vtables(const RawImage& image) {
  const AddressTable table = AddressTable::of_vtables(image);
  return {table.bytes(), table.stride(), {{table.address_field(), image.format.pointer_size}}};
}

}  // namespace

TableSnapshot::TableSnapshot(std::string_view table, u32 stride, const std::vector<Field>& ignored)
    : bytes_(table) {
  // The mask covers this many records, so that the comparison runs many full vectors between its early-exit
  // tests.
  constexpr size_t records_in_mask = 64;
  std::string mask(std::min(table.size(), records_in_mask * stride), '\xff');
  for (size_t record = 0; record < mask.size(); record += stride) {
    for (const Field& field : ignored) std::fill_n(&mask[record + field.offset], field.size, '\0');
  }
  for (size_t i = 0; i < mask.size(); i += 8) mask_.push_back(load<u64>(&mask[i], std::endian::native));
}

bool TableSnapshot::matches(std::string_view table, const Kernels& kernels) const {
  return table.size() == bytes_.size() &&
         all_stretches(table.size(), mask_.size() * sizeof(u64), [&](size_t first, size_t size) {
           return kernels.equal_where(&table[first], &bytes_[first], size / 8, mask_.data(), mask_.size());
         });
}

ImageSnapshot::ImageSnapshot(const RawImage& image)
    : format_(image.format),
      counters_size_(image.counters.size()),
      bitmap_size_(image.bitmap.size()),
      counters_delta_(image.counters_delta),
      bitmap_delta_(image.bitmap_delta),
      records_(image.records, image.format.fields.size, addresses_in_records(image.format)),
      vtables_(snapshot_vtables(image)),
      names_(image.names),
      vtable_names_(image.vtable_names) {
  if (has_absolute_counters(format_)) {
    for (size_t i = 0; i < image.record_count(); ++i) counter_offsets_.push_back(image.counter_offset(i));
  }
}

u64 ImageSnapshot::key(const RawImage& image) {
  constexpr size_t sampled_records = 32;
  constexpr size_t sampled_bytes = 64;
  const std::string_view names_end =
      image.names.substr(std::max(image.names.size(), sampled_bytes) - sampled_bytes);
  u64 key = absl::HashOf(image.format.version, image.format.flags, image.records.size(),
                         image.counters.size(), image.names.size(), names_end, image.binary_ids);
  const size_t count = image.record_count();
  for (size_t i = 0; i < count; i += count / sampled_records + 1) {
    key = absl::HashOf(key, load<u64>(image.record(i)), load<u64>(image.record(i) + 8));
  }
  return key;
}

bool ImageSnapshot::matches(const RawImage& image, const Kernels& kernels) const {
  const bool same_frame = image.format == format_ && image.counters.size() == counters_size_ &&
                          image.bitmap.size() == bitmap_size_ &&
                          (has_absolute_counters(format_) || image.counters_delta == counters_delta_) &&
                          (bitmap_size_ == 0 || image.bitmap_delta == bitmap_delta_);
  if (!same_frame || !records_.matches(image.records, kernels)) return false;
  for (size_t i = 0; i < counter_offsets_.size(); ++i) {
    if (image.counter_offset(i) != counter_offsets_[i]) return false;
  }
  const auto has_same_names = [&](size_t first, size_t size) {
    return image.names.substr(first, size) == std::string_view(names_).substr(first, size);
  };
  return image.names.size() == names_.size() && all_stretches(names_.size(), 1, has_same_names) &&
         vtables_.matches(image.vtables, kernels) && image.vtable_names == vtable_names_;
}

size_t ImageSnapshot::memory() const {
  return records_.memory() + vtables_.memory() + counter_offsets_.size() * sizeof(i64) + names_.size() +
         vtable_names_.size();
}

Layout::Layout(const RawImage& image, ChunkReader& chunks, MemoryBudget budget)
    : names_address(image.names_address) {
  const u64 used_before = budget.used();
  const std::vector<NameChunk> of_functions =
      read_name_chunks(image.reader(image.names, "the names section"), budget);
  const std::vector<NameChunk> of_vtables =
      read_name_chunks(image.reader(image.vtable_names, "the vtable names section"), budget);
  std::vector<std::vector<HashedName>> listed;
  NamePool::Novelty novelty;
  const auto run = [&](std::initializer_list<std::function<void()>> tasks) {
    constexpr size_t too_few_to_share = 512;
    (image.record_count() > too_few_to_share ? parallel_for : serial_for)(
        tasks.size(), [&](size_t i) { std::data(tasks)[i](); });
  };
  run({[&] { read_tables(image); },
       [&] {
         listed = chunks.read(of_functions, novelty);
         for (const std::vector<HashedName>& list : chunks.read(of_vtables, novelty)) {
           for (const auto& [hash, name] : list) vtable_names.push_back(name);
         }
       },
       [&] {
         function_addresses = AddressIndex(AddressTable::of_functions(image));
         vtable_addresses = AddressIndex(AddressTable::of_vtables(image));
       }});
  constexpr size_t result_for_each_name = 256;
  share_of_result_ = novelty.text_size + result_for_each_name * novelty.names;
  budget.take(growth_of_counters(image, records));
  expanded_size = budget.used() - used_before;
  // The snapshot waits until the inflated names are freed, or two threads would need more memory than one.
  run({[&] { snapshot = ImageSnapshot(image); }, [&] { assign_names(image, listed); }});
  if ((image.format.flags & flag::ir) == 0) {
    for (size_t i = 0; i < names.size(); ++i) {
      if (hashes.could_learn_from(records.functions[i].hash))
        hashes.add(names[i]->text, records.functions[i].hash);
    }
  }
}

Layout::Layout(const Layout& whole, std::span<const u32> omitted)
    : vtable_names(whole.vtable_names),
      hashes(whole.hashes),
      spans(whole.spans),
      slot_count(whole.slot_count),
      names_address(whole.names_address),
      function_addresses(whole.function_addresses),
      vtable_addresses(whole.vtable_addresses) {
  for (u32 i = 0; i < whole.names.size(); ++i) {
    if (std::ranges::binary_search(omitted, i)) continue;
    records.functions.push_back(whole.records.functions[i]);
    names.push_back(whole.names[i]);
    first_slots.push_back(whole.first_slots[i]);
  }
  evict();  // no other run will use this layout, so its sums can be flushed early
}

void Layout::read_tables(const RawImage& image) {
  records = read_raw_records(image);
  orphans = OrphanCounters(image, records);
  value_scanner = ValueDataScanner(records, image.format.order);
  assign_slots(image);
}

void Layout::assign_slots(const RawImage& image) {
  const u32 width = image.format.counter_size();
  const bool is_canonical =
      width == 8 && image.format.order == std::endian::native &&
      std::ranges::all_of(records.functions, [](const RawFunction& f) { return f.counter_offset % 8 == 0; });
  first_slots.reserve(records.functions.size());
  if (is_canonical) {
    for (const RawFunction& function : records.functions) first_slots.push_back(function.counter_offset / 8);
    slot_count = image.counters.size() / 8;
    return;
  }
  for (const RawFunction& function : records.functions) {
    if (spans.empty() || spans.back().offset + spans.back().count * width != function.counter_offset) {
      spans.push_back({function.counter_offset, 0});
    }
    spans.back().count += function.counters;
    first_slots.push_back(slot_count);
    slot_count += function.counters;
  }
}

void Layout::assign_names(const RawImage& image, std::span<const std::vector<HashedName>> chunks) {
  // Linkers mostly keep the records in the order of the names, and then no map is needed. That order also
  // tells apart two names with one hash, whereas the map would take the first.
  names.reserve(records.functions.size());
  size_t count = 0;
  for (const std::vector<HashedName>& chunk : chunks) {
    count += chunk.size();
    for (const auto& [hash, name] : chunk) {
      if (names.size() < records.functions.size() && records.functions[names.size()].name_hash == hash)
        names.push_back(name);
    }
  }
  if (names.size() == records.functions.size()) return;

  absl::flat_hash_map<u64, const Name*> by_hash(count);
  for (const std::vector<HashedName>& chunk : chunks) by_hash.insert(chunk.begin(), chunk.end());
  for (const RawFunction& function : std::span(records.functions).subspan(names.size())) {
    const auto found = by_hash.find(function.name_hash);
    if (found == by_hash.end()) {
      throw damaged(image.place_of(image.record(function.record)),
                    "no name in the names section has this record's name hash {:#018x}", function.name_hash);
    }
    names.push_back(found->second);
  }
}

size_t Layout::memory() const {
  return sizeof(Layout) + value_scanner.memory() + snapshot.memory() + function_addresses.memory() +
         vtable_addresses.memory() +
         records.functions.size() * (sizeof(RawFunction) + sizeof(void*) + sizeof(u64)) +
         records.value_blocks.size() * sizeof(ValueBlockOwner) + spans.size() * sizeof(CounterSpan);
}

}  // namespace profuse::instr
