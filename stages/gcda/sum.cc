#include "stages/gcda/sum.h"

#include "formats/common/counts.h"
#include "stages/common/name_pool.h"

namespace profuse::gcda {
namespace {

template <class Item>
std::string_view bytes_of(const std::vector<Item>& items) {
  static_assert(std::has_unique_object_representations_v<Item>);
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item)};
}

void add_counters(std::span<u64> sums, std::span<const u64> counters, Holds what, u64 weight) {
  if (what == Holds::counts) {
    for (size_t i = 0; i < counters.size(); ++i) add_to(sums[i], counters[i], weight);
  } else if (what == Holds::bits) {
    for (size_t i = 0; i < counters.size(); ++i) sums[i] |= counters[i];
  } else {
    // Taking 1 away turns a rank of 0, which means never, into the largest.
    for (size_t i = 0; i < counters.size(); ++i) sums[i] = std::min(sums[i] - 1, counters[i] - 1) + 1;
  }
}

// New values wait at the end until they are as many as the folded ones. Returns how much the memory has
// grown.
size_t add_site(Site& sum, const Site& site, u64 weight) {
  constexpr size_t too_few_to_fold = 8;
  const size_t capacity = sum.values.capacity();
  add_to(sum.total, site.total, weight);
  sum.has_lost_values |= site.has_lost_values;
  for (const auto [value, count] : site.values) {
    const std::span<Site::Value> folded = std::span(sum.values).first(sum.folded);
    const auto known = std::ranges::lower_bound(folded, value, {}, &Site::Value::value);
    if (known != folded.end() && known->value == value) {
      add_to(known->count, count, weight);
    } else {
      sum.values.push_back({value, saturating_multiply(count, weight)});
    }
  }
  if (sum.values.size() > std::max(2 * sum.folded, too_few_to_fold)) fold(sum);
  return (sum.values.capacity() - capacity) * sizeof(Site::Value);
}

size_t memory_of_lists(const Sum& sum) {
  return sum.object.counters.capacity() * sizeof(u64) + sum.object.sites.capacity() * sizeof(Site) +
         sum.sources.capacity() * sizeof(Source);
}

}  // namespace

Sum Sum::empty_like(const Sum& other) {
  Sum sum{other.path, {.shape = other.object.shape, .is_little_endian = false}, other.smallest_stamp};
  sum.object.starts.assign(other.object.starts.size(), Object::absent);
  return sum;
}

size_t Sum::add(const Sum& other, u64 weight) {
  const size_t before = memory_of_lists(*this);
  size_t values = 0;
  const Object& from = other.object;
  from.for_each_record([&](size_t record, Kind kind) {
    object.make_present(record, kind);
    if (holds(kind) != Holds::sites) {
      add_counters(object.counters_of(record), from.counters_of(record), holds(kind), weight);
      return;
    }
    for (size_t i = 0; const Site& site : from.sites_of(record))
      values += add_site(object.sites_of(record)[i++], site, weight);
  });
  add_to(object.runs, from.runs, weight);
  add_to(object.sum_max, from.sum_max, weight);
  object.layout = std::max(object.layout, from.layout);
  object.is_little_endian |= from.is_little_endian;
  object.stamp = std::max(object.stamp, from.stamp);
  smallest_stamp = std::min(smallest_stamp, other.smallest_stamp);
  is_rounded |= other.is_rounded;
  sources.insert(sources.end(), other.sources.begin(), other.sources.end());
  return memory_of_lists(*this) - before + values;
}

size_t Sum::memory() const {
  size_t size = sizeof(Sum) + path.size() + bytes_of(object.shape.functions).size() +
                2 * bytes_of(object.starts).size() + memory_of_lists(*this);
  for (const Site& site : object.sites) size += site.values.capacity() * sizeof(Site::Value);
  return size;
}

u64 hash_of(const Shape& shape) {
  return absl::HashOf(shape.version.word, shape.checksum, fast_hash(bytes_of(shape.kinds)),
                      fast_hash(bytes_of(shape.functions)), fast_hash(bytes_of(shape.sizes)));
}

bool is_same(const Shape& a, const Shape& b) {
  return a.version == b.version && a.checksum == b.checksum && a.kinds == b.kinds &&
         bytes_of(a.functions) == bytes_of(b.functions) && bytes_of(a.sizes) == bytes_of(b.sizes);
}

}  // namespace profuse::gcda
