// Shares what is costly to decode and the same in many files. An entry is found by a cheap key, and used only
// after the caller has checked it against the file in hand.
#pragma once

#include <algorithm>
#include <atomic>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include <oneapi/tbb/collaborative_call_once.h>

#include "formats/common/integers.h"

namespace profuse {

// The base of a cached value. Whoever holds one for long lets go once it is evicted, so that the cache's budget
// bounds the memory.
class Cacheable {
 public:
  [[nodiscard]] bool is_evicted() const { return evicted_.load(std::memory_order_relaxed); }
  void evict() const { evicted_.store(true, std::memory_order_relaxed); }

 private:
  mutable std::atomic<bool> evicted_ = false;
};

// `Value` is immutable and has memory(). Safe to use from any thread.
template <std::derived_from<Cacheable> Value>
class DecodeCache {
 public:
  // Past `budget` bytes, the entries that went unused longest are forgotten. 0 keeps nothing.
  explicit DecodeCache(u64 budget) : budget_(budget) {}

  // A cached value for which matches(value) holds, or else the shared_ptr that decode() returns. Threads that
  // want a value while it is being decoded help with the parallel loops of that decoding.
  template <class Matches, class Decode>
  std::shared_ptr<const Value> find_or_decode(u64 key, const Matches& matches, const Decode& decode) {
    for (std::vector<std::shared_ptr<Entry>> tried;;) {
      const std::shared_ptr<Entry> entry = next_candidate(key, tried);
      bool is_mine = false;
      try {
        tbb::collaborative_call_once(entry->once, [&] {
          entry->value = decode();
          is_mine = true;
        });
      } catch (...) {
        charge(*entry, nullptr);
        throw;
      }
      if (is_mine) charge(*entry, entry->value.get());
      if (is_mine || matches(*entry->value)) return entry->value;
      tried.push_back(entry);
    }
  }

 private:
  // Bounds the checks for one file when many different values share a key.
  static constexpr size_t most_candidates = 8;

  struct Entry;
  using Queue = std::list<std::shared_ptr<Entry>>;

  struct Entry {
    u64 key = 0;
    tbb::collaborative_once_flag once;
    std::shared_ptr<const Value> value;
    // The rest is guarded by the cache's mutex.
    const Value* published = nullptr;
    u64 charged = 0;
    bool is_cached = true;
  };

  std::shared_ptr<Entry> next_candidate(u64 key, const std::vector<std::shared_ptr<Entry>>& tried) {
    const std::scoped_lock lock(mutex_);
    const auto [first, last] = by_key_.equal_range(key);
    for (auto candidate = first; candidate != last; ++candidate) {
      if (std::find(tried.begin(), tried.end(), *candidate->second) != tried.end()) continue;
      by_use_.splice(by_use_.end(), by_use_, candidate->second);
      return by_use_.back();
    }
    if (static_cast<size_t>(std::distance(first, last)) >= most_candidates) forget(first->second);
    by_use_.push_back(std::make_shared<Entry>());
    by_use_.back()->key = key;
    by_key_.emplace(key, std::prev(by_use_.end()));
    return by_use_.back();
  }

  // An entry whose decoding failed stays for the next caller to try, and is charged so that it goes in time.
  void charge(Entry& entry, const Value* value) {
    const u64 bytes = sizeof(Entry) + (value != nullptr ? value->memory() : 0);
    const std::scoped_lock lock(mutex_);
    if (!entry.is_cached) {
      if (value != nullptr) value->evict();
      return;
    }
    if (value != nullptr) entry.published = value;
    entry.charged += bytes;
    used_ += bytes;
    while (used_ > budget_) forget(by_use_.begin());
  }

  void forget(typename Queue::iterator position) {
    Entry& entry = **position;
    auto indexed = by_key_.lower_bound(entry.key);
    while (indexed->second != position) ++indexed;
    by_key_.erase(indexed);
    used_ -= entry.charged;
    entry.is_cached = false;
    if (entry.published != nullptr) entry.published->evict();
    by_use_.erase(position);
  }

  u64 budget_;
  std::mutex mutex_;
  Queue by_use_;  // least recently used first
  std::multimap<u64, typename Queue::iterator> by_key_;
  u64 used_ = 0;
};

}  // namespace profuse
