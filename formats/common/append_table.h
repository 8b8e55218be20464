// A table of numbered items that only grows, and that many threads read without a lock.
//
// A copy of a table is cheap, and is a snapshot: it shares the items, and sees those that were there when it
// was made. Only the newest copy may be added to, and the caller must order that with the making of copies.
#pragma once

#include <algorithm>
#include <atomic>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "formats/common/error.h"
#include "formats/common/prefetch.h"

namespace profuse {

template <class Item>
class AppendTable {
 public:
  [[nodiscard]] std::span<const Item> items() const { return items_; }
  [[nodiscard]] size_t size() const { return items_.size(); }
  const Item& operator[](size_t number) const { return items_[number]; }

  // Returns the number of an item that was added with this hash, and for which matches(item) holds.
  template <class Matches>
  [[nodiscard]] std::optional<u32> find(u64 hash, const Matches& matches) const {
    if (!storage_) return std::nullopt;
    for (size_t at = storage_->home_of(hash);; at = storage_->after(at)) {
      const u64 slot = storage_->slots[at].load(std::memory_order_relaxed);
      if (slot == 0) return std::nullopt;
      const u32 number = static_cast<u32>(slot) - 1;
      if ((slot ^ hash) >> 32U == 0 && number < size() && matches(items_[number])) return number;
    }
  }
  void prefetch(u64 hash) const {
    if (storage_) profuse::prefetch(&storage_->slots[storage_->home_of(hash)]);
  }

  // Makes room for `more` items. Older copies keep the storage that they have.
  void reserve(size_t more) {
    const size_t capacity = storage_ ? storage_->items.capacity() : 0;
    if (size() + more <= capacity) return;
    if (size() + more > max_items)
      throw Error(diag::format_limit, "the records are more than profuse can number");
    auto larger = std::make_shared<Storage>(std::clamp(capacity * 2, size() + more, max_items) + more / 8);
    larger->items.assign(items_.begin(), items_.end());
    if (storage_) {
      for (const std::atomic<u64>& slot : storage_->slots) {
        if (const u64 word = slot.load(std::memory_order_relaxed)) larger->insert(word);
      }
    }
    storage_ = std::move(larger);
    items_ = storage_->items;
  }

  // An item with no hash is found only by its number.
  void add(const Item& item, std::optional<u64> hash) {
    reserve(1);
    storage_->items.push_back(item);
    items_ = storage_->items;
    if (hash) storage_->insert(*hash >> 32U << 32U | size());
  }

 private:
  static constexpr size_t max_items = size_t{1} << 31U;

  struct Storage {
    explicit Storage(size_t capacity) : slots(capacity + capacity / 2 + 1) { items.reserve(capacity); }

    [[nodiscard]] size_t home_of(u64 hash) const { return (hash >> 32U) * slots.size() >> 32U; }
    [[nodiscard]] size_t after(size_t at) const { return at + 1 == slots.size() ? 0 : at + 1; }
    void insert(u64 word) {
      size_t at = home_of(word);
      while (slots[at].load(std::memory_order_relaxed) != 0) at = after(at);
      slots[at].store(word, std::memory_order_relaxed);
    }

    std::vector<Item> items;
    std::vector<std::atomic<u64>> slots;  // the top half of a hash, and an item's number plus one; or 0
  };

  std::shared_ptr<Storage> storage_;
  std::span<const Item> items_;
};

}  // namespace profuse
