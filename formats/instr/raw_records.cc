#include "formats/instr/raw_records.h"

#include <limits>
#include <tuple>

#include <absl/container/flat_hash_map.h>

namespace profuse::instr {
namespace {

constexpr u32 timestamp_size = 8;

// A bound on how much the records may claim for the size of their sections. Records can share counters and
// claim value sites that the file does not store, but each takes memory in the result. Without the bound, a
// megabyte of such records would need gigabytes.
constexpr u64 max_growth = 16;
constexpr u64 free_growth = u64{1} << 20U;

void locate_counters(const RawImage& image, size_t index, RawFunction& function) {
  const RawFormat& format = image.format;
  const char* record = image.record(index);
  const Place count_place = image.place_of(record + format.fields.counter_count);
  const Place pointer_place = image.place_of(record + RecordFields::counter_pointer);

  const u32 counters = load<u32>(record + format.fields.counter_count, format.order);
  if (counters == 0) throw damaged(count_place, "number of counters is zero");
  const i64 offset = image.counter_offset(index);
  if (offset < 0) throw damaged(pointer_place, "counter offset {} is negative", offset);
  const auto section_size = static_cast<i64>(image.counters.size());
  if (offset >= section_size) {
    throw damaged(pointer_place, "counter offset {} is greater than the maximum counter offset {}", offset,
                  section_size - 1);
  }
  if (const i64 room = (section_size - offset) / format.counter_size(); counters > room) {
    throw damaged(count_place, "number of counters {} is greater than the maximum number of counters {}",
                  counters, room);
  }

  const u32 skipped = (format.flags & flag::temporal) != 0 ? timestamp_size : 0;
  const u32 skipped_counters = skipped / format.counter_size();
  if (counters <= skipped_counters) {
    throw damaged(count_place, "a temporal record has {} counters, which leaves none after its timestamp",
                  counters);
  }
  function.counter_offset = static_cast<u64>(offset) + skipped;
  function.counters = counters - skipped_counters;
}

void locate_bitmap(const RawImage& image, size_t index, RawFunction& function) {
  const RecordFields& fields = image.format.fields;
  if (fields.bitmap_size == 0) return;
  function.bitmap_size = load<u32>(image.record(index) + fields.bitmap_size, image.format.order);
  if (function.bitmap_size == 0) return;
  const i64 offset = image.bitmap_offset(index);
  const Place place = image.place_of(image.record(index) + fields.bitmap_pointer);
  const auto section_size = static_cast<i64>(image.bitmap.size());
  if (offset < 0) throw damaged(place, "bitmap offset {} is negative", offset);
  if (offset >= section_size) {
    throw damaged(place, "bitmap offset {} is greater than the maximum bitmap offset {}", offset,
                  section_size - 1);
  }
  if (function.bitmap_size > section_size - offset) {
    throw damaged(place, "number of bitmap bytes {} is greater than the maximum number of bitmap bytes {}",
                  function.bitmap_size, section_size - offset);
  }
  function.bitmap_offset = static_cast<u64>(offset);
}

RawFunction read_function(const RawImage& image, size_t index) {
  const RawFormat& format = image.format;
  const char* record = image.record(index);
  RawFunction function;
  function.record = static_cast<u32>(index);
  function.name_hash = load<u64>(record, format.order);
  function.hash = load<u64>(record + 8, format.order);
  locate_counters(image, index, function);
  locate_bitmap(image, index, function);
  for (size_t kind = 0; kind < format.fields.site_kinds; ++kind) {
    function.sites[kind] = load<u16>(record + format.fields.site_counts + 2 * kind, format.order);
  }
  return function;
}

void check_growth(const RawImage& image, const std::vector<RawFunction>& functions) {
  u64 claimed = 0;
  for (const RawFunction& function : functions) {
    claimed += u64{function.counters} * image.format.counter_size() + function.bitmap_size;
    for (const u16 sites : function.sites) claimed += sites;
  }
  const u64 held = image.records.size() + image.counters.size() + image.bitmap.size();
  if (claimed > max_growth * held + free_growth) {
    throw damaged(image.place_of(image.records.data()),
                  "the records claim {} bytes of counters, bitmaps and value sites, in sections of only {}",
                  claimed, held);
  }
}

// Finds the earlier function that a record repeats. Counters are laid out in record order, so only a record
// that points back can be a repeat, and most images never need the map.
class RepeatFinder {
 public:
  // Returns the index of `function` in `functions`, or functions.size() if it is new.
  u32 index_of(const RawFunction& function, const std::vector<RawFunction>& functions) {
    const auto next = static_cast<u32>(functions.size());
    if (next == 0 || function.counter_offset > furthest_) {
      furthest_ = function.counter_offset;
      return next;
    }
    for (; indexed_ < next; ++indexed_) indexes_.emplace(identity(functions[indexed_]), indexed_);
    const auto found = indexes_.find(identity(function));
    return found == indexes_.end() ? next : found->second;
  }

 private:
  using Identity = std::tuple<u64, u64, u64, u32, u32, SiteCounts>;
  static Identity identity(const RawFunction& f) {
    return {f.name_hash, f.hash, f.counter_offset, f.counters, f.bitmap_size, f.sites};
  }

  absl::flat_hash_map<Identity, u32> indexes_;
  u32 indexed_ = 0;
  u64 furthest_ = 0;
};

}  // namespace

RawRecords read_raw_records(const RawImage& image) {
  const size_t count = image.record_count();
  if (count > std::numeric_limits<u32>::max()) {
    throw Error(diag::format_limit, image.place_of(image.records.data()),
                "{} functions are more than profuse can number", count);
  }
  RawRecords records;
  records.functions.reserve(count);
  std::vector<u32> first_blocks;
  first_blocks.reserve(count);
  RepeatFinder repeats;
  for (size_t i = 0; i < count; ++i) {
    const RawFunction function = read_function(image, i);
    const u32 index = repeats.index_of(function, records.functions);
    if (index == records.functions.size()) {
      records.functions.push_back(function);
      first_blocks.push_back(static_cast<u32>(records.value_blocks.size()));
    }
    if (has_sites(function.sites)) records.value_blocks.push_back({index, first_blocks[index]});
  }
  check_growth(image, records.functions);
  return records;
}

AddressTable AddressTable::of_functions(const RawImage& image) {
  const RecordFields& fields = image.format.fields;
  return {image.format, image.records, fields.size, fields.function_pointer, false};
}

AddressTable AddressTable::of_vtables(const RawImage& image) {
  return {image.format, image.vtables, image.format.vtable_record_size(), 8, true};
}

}  // namespace profuse::instr
