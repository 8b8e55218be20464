#include "stages/instr/emit/conflicts.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "formats/common/grouping.h"
#include "stages/instr/merge/shards.h"

namespace profuse::diag {
constexpr std::string_view mismatch_hint =
    "the profiles come from different builds; the shape with the larger total is kept, so in a rolling merge "
    "an old build can keep winning: merge only the profiles of one build";
constexpr Diagnostic counter_mismatch{"counter-mismatch", mismatch_hint, Topic::conflict};
constexpr Diagnostic bitmap_mismatch{"bitmap-mismatch", mismatch_hint, Topic::conflict};
constexpr Diagnostic value_site_mismatch{"value-site-mismatch", mismatch_hint, Topic::conflict};
constexpr Diagnostic pseudo_count_mismatch{"pseudo-count-mismatch", "", Topic::conflict};
constexpr Diagnostic values_capped{"values-capped", "", Topic::loss};
}  // namespace profuse::diag

namespace profuse::instr {
namespace {

// One candidate for a part of a record: the sum of that part over the shapes that agree on its length.
template <class Item>
struct Candidate {
  std::vector<Item> items;
  InputIndex origin = no_input;
};

template <class Item>
using Candidates = std::map<size_t, Candidate<Item>>;  // by length

template <class Item>
Candidate<Item>& candidate(Candidates<Item>& candidates, size_t length, const Record& shape) {
  Candidate<Item>& found = candidates[length];
  found.origin = std::min(found.origin, shape.origin);
  return found;
}

u64 weight_of(u64 count) { return count; }
u64 weight_of(u8 bits) { return static_cast<u64>(std::popcount(bits)); }
u64 weight_of(const SiteValue& value) { return value.count; }

// Calls lost(length, winning length, origin) for each loser, and returns the winner's length.
template <class Item, class Lost>
size_t choose(const Candidates<Item>& candidates, const Lost& lost) {
  std::pair<u128, size_t> best;
  for (const auto& [length, sum] : candidates) {
    u128 total = 0;
    for (const Item& item : sum.items) total += weight_of(item);
    best = std::max(best, std::pair(total, length));
  }
  for (const auto& [length, sum] : candidates) {
    if (length != best.second) lost(length, best.second, sum.origin);
  }
  return best.second;
}

void finalise_counts(std::span<const Record> shapes, Record& result, Diagnostics& diagnostics) {
  Candidates<u64> candidates;
  for (const Record& shape : shapes) {
    std::vector<u64>& sums = candidate(candidates, shape.counts.size(), shape).items;
    sums.resize(shape.counts.size());
    for (size_t i = 0; i < sums.size(); ++i) sums[i] = combined(sums[i], shape.counts[i], shape.is_pseudo);
  }
  const size_t chosen = choose(candidates, [&](size_t length, size_t kept, InputIndex origin) {
    diagnostics.warn(
        Message(diag::counter_mismatch,
                "{}: function basic block count change detected (counter mismatch): the record with "
                "{} counters is dropped for the one with {}",
                result.name->text, length, kept),
        origin);
  });
  result.counts.assign(candidates[chosen].items.begin(), candidates[chosen].items.end());
  result.origin = candidates[chosen].origin;
}

void finalise_bitmap(std::span<const Record> shapes, Record& result, Diagnostics& diagnostics) {
  Candidates<u8> candidates;
  for (const Record& shape : shapes) {
    std::vector<u8>& bits = candidate(candidates, shape.bitmap.size(), shape).items;
    bits.resize(shape.bitmap.size());
    for (size_t i = 0; i < bits.size(); ++i) bits[i] |= shape.bitmap[i];
  }
  const size_t chosen = choose(candidates, [&](size_t length, size_t kept, InputIndex origin) {
    diagnostics.warn(
        Message(diag::bitmap_mismatch,
                "{}: function bitmap size change detected (bitmap size mismatch): the bitmap of {} bytes "
                "is dropped for the one of {} (counter mismatch)",
                result.name->text, length, kept),
        origin);
  });
  result.bitmap = std::move(candidates[chosen].items);
}

void finalise_sites(std::span<const Record> shapes, u32 kind, Record& result, Diagnostics& diagnostics) {
  static constexpr std::array<const char*, value_kinds> kind_names = {"indirect-call", "memory-size",
                                                                      "vtable"};
  Candidates<SiteValue> candidates;
  for (const Record& shape : shapes) {
    std::vector<SiteValue> of_kind = shape.values;
    std::erase_if(of_kind, [&](const SiteValue& value) { return value.site.kind != kind; });
    add_values(candidate(candidates, shape.sites[kind], shape).items, of_kind);
  }
  const size_t chosen = choose(candidates, [&](size_t length, size_t kept, InputIndex origin) {
    diagnostics.warn(
        Message(diag::value_site_mismatch,
                "{}: function value site count change detected (counter mismatch): {} {} sites are "
                "dropped for {}",
                result.name->text, length, kind_names[kind], kept),
        origin);
  });
  result.sites[kind] = static_cast<u16>(chosen);
  add_values(result.values, candidates[chosen].items);
}

bool same_site(const SiteValue& a, const SiteValue& b) { return a.site == b.site; }

}  // namespace

Record finalise_shapes(std::span<Record> shapes, Diagnostics& diagnostics) {
  if (!shapes.front().is_pseudo && shapes.back().is_pseudo) {
    diagnostics.warn(
        Message(diag::pseudo_count_mismatch,
                "{}: function is both measured and marked with a pseudo count (counter mismatch): "
                "the mark is dropped",
                shapes.back().name->text)
            .about(shapes.back().name->text),
        shapes.back().origin);
    shapes = shapes.first(std::ranges::count(shapes, false, &Record::is_pseudo));
  }
  if (shapes.size() == 1) return std::move(shapes.front());
  Record result;
  result.name = shapes.front().name;
  result.hash = shapes.front().hash;
  result.is_pseudo = shapes.front().is_pseudo;
  finalise_counts(shapes, result, diagnostics);
  std::vector<Record> kept;
  for (Record& shape : shapes) {
    if (shape.counts.size() == result.counts.size()) kept.push_back(std::move(shape));
  }
  for (const Record& shape : kept) add_uniformity(result.uniformity, shape.uniformity);
  finalise_bitmap(kept, result, diagnostics);
  for (u32 kind = 0; kind < value_kinds; ++kind) finalise_sites(kept, kind, result, diagnostics);
  return result;
}

void apply_limits(Record& record, Diagnostics& diagnostics) {
  bool overflowed =
      std::ranges::any_of(record.values, [](const SiteValue& v) { return v.count == saturated; });
  for (u64& count : std::span(record.counts).subspan(record.is_pseudo ? 1 : 0)) {
    overflowed |= count > largest_count;
    count = std::min(count, largest_count);
  }
  if (overflowed) {
    // Scripts that call llvm-profdata look for these words, some with the capital and some without.
    diagnostics.warn_once(Message(diag::counter_overflow,
                                  "{}: counter overflow: the count saturates at the largest that LLVM reads",
                                  record.name->text),
                          record.origin);
  }

  std::ranges::sort(record.values, [](const SiteValue& a, const SiteValue& b) {
    return std::tie(a.site, b.count, a.value) < std::tie(b.site, a.count, b.value);
  });
  if (record.values.size() <= max_values_at_a_site) return;
  std::vector<SiteValue> kept;
  for_each_run(std::span(record.values), same_site, [&](std::span<const SiteValue> at_site) {
    const auto hottest = at_site.first(std::min(at_site.size(), max_values_at_a_site));
    kept.insert(kept.end(), hottest.begin(), hottest.end());
    if (hottest.size() < at_site.size()) {
      diagnostics.warn_once(Message(diag::values_capped,
                                    "{}: a value site saw {} values; only the hottest {} fit in the format",
                                    record.name->text, at_site.size(), hottest.size()));
    }
  });
  record.values = std::move(kept);
}

}  // namespace profuse::instr
