// Helpers that group items by key.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "formats/common/integers.h"

namespace profuse {

// A counting sort of item numbers by a small key.
class Grouping {
 public:
  Grouping() = default;
  // Groups the items 0 to `items` - 1 by group_of(item), which is below `groups`.
  template <class GroupOf>
  Grouping(size_t items, size_t groups, const GroupOf& group_of) : starts_(groups + 2), members_(items) {
    for (size_t item = 0; item < items; ++item) ++starts_[group_of(item) + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (size_t item = 0; item < items; ++item) {
      members_[starts_[group_of(item) + 1]++] = static_cast<u32>(item);
    }
  }

  // A group's items, in ascending order.
  std::span<const u32> operator[](size_t group) const {
    return std::span(members_).subspan(starts_[group], starts_[group + 1] - starts_[group]);
  }

 private:
  std::vector<u32> starts_;
  std::vector<u32> members_;
};

// Calls body(run) for each run of adjacent items for which same(first item of the run, item) holds.
template <class Item, class Same, class Body>
void for_each_run(std::span<Item> items, const Same& same, const Body& body) {
  while (!items.empty()) {
    size_t length = 1;
    while (length < items.size() && same(items.front(), items[length])) ++length;
    body(items.first(length));
    items = items.subspan(length);
  }
}

// Folds each run of items with one key(item) into the first of them, with add(first, other).
template <class Item, class Key, class Add>
void combine_sorted(std::vector<Item>& items, const Key& key, const Add& add) {
  if (items.size() < 2) return;
  size_t last = 0;
  for (size_t i = 1; i < items.size(); ++i) {
    if (key(items[i]) == key(items[last])) {
      add(items[last], items[i]);
    } else if (++last != i) {
      items[last] = std::move(items[i]);
    }
  }
  items.resize(last + 1);
}

// Sorts a list, and is quick if it is a sorted one with more appended. clang refuses libstdc++ 12's
// std::inplace_merge as deprecated.
template <class Item, class IsBefore>
void sort_appended(std::vector<Item>& items, const IsBefore& is_before) {
  constexpr std::ptrdiff_t too_few_to_keep = 64;
  auto kept = std::is_sorted_until(items.begin(), items.end(), is_before);
  if (kept == items.end()) return;
  if (kept - items.begin() <= too_few_to_keep) kept = items.begin();
  std::sort(kept, items.end(), is_before);
  if (kept == items.begin()) return;
  std::vector<Item> more(std::make_move_iterator(kept), std::make_move_iterator(items.end()));
  for (auto place = items.end(); !more.empty();) {
    if (kept != items.begin() && is_before(more.back(), kept[-1])) {
      *--place = std::move(*--kept);
    } else {
      *--place = std::move(more.back());
      more.pop_back();
    }
  }
}

template <class Item, class Key, class Add>
void sort_and_combine(std::vector<Item>& items, const Key& key, const Add& add) {
  if (items.size() < 2) return;
  sort_appended(items, [&](const Item& a, const Item& b) { return key(a) < key(b); });
  combine_sorted(items, key, add);
}

}  // namespace profuse
