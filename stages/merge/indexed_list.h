// A list of large items that are found by hash. Unlike a map it holds no key beside an item and no node
// around it, and it gives its items up as they lie.
#pragma once

#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "formats/common/integers.h"

namespace profuse {

template <class Item>
class IndexedList {
 public:
  // Returns the number of the item that was added with this hash and for which matches(item) holds, and
  // whether it is new. A new one is empty, for the caller to fill, and may have moved the others.
  template <class Matches>
  std::pair<u32, bool> find_or_add(u64 hash, const Matches& matches) {
    for (;; ++hash) {
      const auto found = numbers_.find(hash);
      if (found == numbers_.end()) break;
      if (matches(items_[found->second])) return {found->second, false};
    }
    // All shards fill at one rate, so doubling would double the whole result at once.
    if (items_.size() == items_.capacity()) items_.reserve(items_.size() + items_.size() / 4 + 1);
    items_.emplace_back();
    return {numbers_[hash] = static_cast<u32>(items_.size() - 1), true};
  }
  void prefetch(u64 hash) const { numbers_.prefetch(hash); }

  Item& operator[](size_t number) { return items_[number]; }
  std::vector<Item> take() { return std::exchange(*this, {}).items_; }

 private:
  std::vector<Item> items_;
  absl::flat_hash_map<u64, u32> numbers_;  // on a collision, an item takes the next free hash
};

}  // namespace profuse
