// Sorts by name with few visits to the names. Mangled names are long, start alike and lie all over memory, so
// a sort that compares them spends its time on cache misses.
#pragma once

#include <string_view>
#include <utility>

#include "formats/common/for_each.h"
#include "formats/common/integers.h"

namespace profuse {

// Of numbered items. `is_before` must put them in the order of their texts, and also decides between equal
// texts.
struct TextOrder {
  std::function<std::string_view(u32)> text_of;
  std::function<bool(u32, u32)> is_before;
};

void sort_by_text(std::span<u32> numbers, const TextOrder& order, ForEach for_each);

// Returns 0 to count - 1, sorted.
std::vector<u32> sorted_by_text(size_t count, const TextOrder& order, ForEach for_each);

// Moves the item at places[i] to i, for each i, without a second copy of the list.
template <class Item>
void rearrange(std::vector<Item>& items, std::vector<u32> places) {
  for (u32 first = 0; first < places.size(); ++first) {
    if (places[first] == first) continue;
    Item held = std::move(items[first]);
    u32 at = first;
    for (; places[at] != first; at = std::exchange(places[at], at)) items[at] = std::move(items[places[at]]);
    items[at] = std::move(held);
    places[at] = at;
  }
}

}  // namespace profuse
