#include "stages/lcov/decode/layout.h"

#include <numeric>

#include "formats/common/compare.h"
#include "formats/common/text.h"

namespace profuse::lcov {
namespace {

// Folds the records, and returns the counter that each of them has become. `next` is the first free counter.
template <class Record>
std::vector<u32> fold_into_counters(std::vector<Record>& records, u32& next) {
  std::vector<u32> counters(records.size());
  const auto is_out_of_order = [](const Record& a, const Record& b) { return a.key() >= b.key(); };
  if (std::ranges::adjacent_find(records, is_out_of_order) == records.end()) {
    std::iota(counters.begin(), counters.end(), next);
    records.shrink_to_fit();
  } else {
    const std::vector<Record> as_read = records;
    fold(records);
    std::ranges::transform(as_read, counters.begin(), [&](const Record& record) {
      return next + static_cast<u32>(std::ranges::lower_bound(records, record.key(), {}, &Record::key) -
                                     records.begin());
    });
  }
  next += static_cast<u32>(records.size());
  return counters;
}

bool ends_field(char c) { return c == ',' || is_blank(c); }

}  // namespace

Layout::Layout(std::string_view text, u64 lines, Body body)
    : lines_(lines),
      claims_lines_(body.claims_lines),
      records_(std::move(body.records)),
      next_test_name_(body.next_test_name) {
  u32 next = 0;
  const std::vector<u32> functions = fold_into_counters(records_.functions, next);
  const std::vector<u32> branches = fold_into_counters(records_.branches, next);
  const std::vector<u32> conditions = fold_into_counters(records_.conditions, next);
  const std::vector<u32> executions = fold_into_counters(records_.lines, next);
  fold(records_.fingerprints);
  if (next >> (32 - Slot::kind_bits) != 0)
    throw Error(diag::format_limit, "a section has more records than profuse can number");
  const auto counter_of = [&](const Field& field) {
    switch (field.kind) {
      case Field::Kind::calls: return functions[field.record];
      case Field::Kind::taken:
      case Field::Kind::state: return branches[field.record];
      case Field::Kind::outcome: return conditions[field.record];
      case Field::Kind::executions: return executions[field.record];
      case Field::Kind::summary: break;
    }
    return u32{0};
  };

  blank_.reserve(text.size());
  slots_.reserve(body.fields.size());
  size_t copied = 0;
  for (const Field& field : body.fields) {
    blank_.append(text, copied, field.offset - copied);
    slots_.push_back({static_cast<u32>(blank_.size()),
                      counter_of(field) << Slot::kind_bits | static_cast<u32>(field.kind)});
    blank_ += field.kind == Field::Kind::taken ? '-' : '0';
    copied = field.offset + field.size;
  }
  blank_.append(text, copied);
}

Layout::Layout(Section sums) : records_(std::move(sums)) {
  for_each_list([](auto& list) { fold(list); }, records_);
  evict();
}

// Takes only what read_body would, so that a file is good or bad whatever the cache holds.
bool Layout::take_field(std::string_view& text, Slot slot, Hits& hits) {
  const std::string_view start = text;
  const Field::Kind kind = slot.kind();
  if (kind == Field::Kind::summary) {
    text.remove_prefix(leading_digits(text).size());
    return true;
  }
  std::optional<u64> count = take_decimal(text);
  if (kind == Field::Kind::state) {
    if (!count || *count > 2 || start.size() - text.size() != 1) return false;
    if (*count > 0) hits.counts.push_back({slot.counter(), *count - 1});
    return true;
  }
  if (!count || *count > max_count || text.empty() || !ends_field(text.front())) {
    const std::string_view field(start.begin(), std::ranges::find_if(start, ends_field));
    const std::optional<Count> unusual = read_count(field);
    if (!unusual) return false;
    if (unusual->range != Count::Range::within) hits.out_of_range.emplace_back(unusual->range, field);
    count = unusual->value;
    text = start.substr(field.size());
  }
  hits.counts.push_back({slot.counter(), *count});
  return true;
}

std::optional<SectionFinder::Extent> Layout::match(std::string_view text, Hits& hits) const {
  hits.counts.clear();
  hits.out_of_range.clear();
  std::string_view rest = text;
  auto slot = slots_.begin();
  for (size_t at = 0;; at = slot++->offset + 1) {
    const size_t same = common_prefix(rest, std::string_view(blank_).substr(at));
    const size_t difference = at + same;
    if (difference == blank_.size()) return {{text.size() - rest.size() + same, lines_}};
    // The difference is at a slot, or just after it if the field starts as the blank one does.
    while (slot != slots_.end() && slot->offset + 1 < difference) ++slot;
    if (slot == slots_.end() || slot->offset > difference) return std::nullopt;
    rest.remove_prefix(slot->offset - at);
    if (!take_field(rest, *slot, hits)) return std::nullopt;
  }
}

size_t Layout::counters() const {
  size_t count = 0;
  for_each_counted_list([&](const auto& list) { count += list.size(); }, records_);
  return count;
}

u64 Layout::memory() const {
  u64 bytes = sizeof(Layout) + blank_.capacity() + slots_.size() * sizeof(Slot);
  for_each_list([&](const auto& list) { bytes += list.size() * sizeof(list.front()); }, records_);
  return bytes;
}

}  // namespace profuse::lcov
