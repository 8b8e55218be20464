// Shares what is costly to decode and the same in many files. An entry is found by a cheap key, and used only
// after the caller has checked it against the file in hand.
#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include "formats/common/integers.h"

namespace profuse {

// The base of a cached value. Whoever holds one for long lets go once it is evicted, so that the cache's
// budget bounds the memory.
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
      std::shared_ptr<const Value> value;
      std::exception_ptr failure;
      auto [entry, task] = next_candidate(key, tried, [&](Entry& mine) {
        try {
          value = decode();
        } catch (...) {
          failure = std::current_exception();
        }
        publish(mine, value);
      });
      if (task) {
        arena_.execute([&, &entry = entry, &task = task] { entry->decoding.run_and_wait(std::move(task)); });
        if (failure) std::rethrow_exception(failure);
        return value;
      }
      while (!entry->is_done.load(std::memory_order_acquire)) {
        arena_.execute([&entry = entry] { entry->decoding.wait(); });
      }
      if (entry->value && matches(*entry->value)) return entry->value;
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
    tbb::task_group_context context{
        tbb::task_group_context::isolated,
        tbb::task_group_context::default_traits | tbb::task_group_context::concurrent_wait};
    tbb::task_group decoding{context};
    std::atomic<bool> is_done = false;
    std::shared_ptr<const Value> value;                // null if decoding failed
    std::optional<typename Queue::iterator> position;  // while it is in the cache
    u64 charged = 0;
  };

  // An entry not yet tried. If it is a new one, also the task that will `fill` it, for the caller to run.
  template <class Fill>
  std::pair<std::shared_ptr<Entry>, tbb::task_handle> next_candidate(
      u64 key, const std::vector<std::shared_ptr<Entry>>& tried, const Fill& fill) {
    const std::scoped_lock lock(mutex_);
    const auto [first, last] = by_key_.equal_range(key);
    for (auto candidate = first; candidate != last; ++candidate) {
      if (std::ranges::find(tried, *candidate->second) != tried.end()) continue;
      by_use_.splice(by_use_.end(), by_use_, candidate->second);
      return {by_use_.back(), tbb::task_handle()};
    }
    if (static_cast<size_t>(std::distance(first, last)) >= most_candidates) forget(first->second);
    const auto entry = std::make_shared<Entry>();
    entry->key = key;
    entry->position = by_use_.insert(by_use_.end(), entry);
    by_key_.emplace(key, *entry->position);
    return {entry, entry->decoding.defer([fill, &mine = *entry] { fill(mine); })};
  }

  void publish(Entry& entry, const std::shared_ptr<const Value>& value) {
    const std::scoped_lock lock(mutex_);
    entry.value = value;
    entry.is_done.store(true, std::memory_order_release);
    if (!entry.position) {
      if (value) value->evict();
    } else if (!value) {
      forget(*entry.position);
    } else {
      entry.charged = sizeof(Entry) + value->memory();
      used_ += entry.charged;
      while (used_ > budget_) forget(by_use_.begin());
    }
  }

  void forget(typename Queue::iterator position) {
    Entry& entry = **position;
    auto indexed = by_key_.lower_bound(entry.key);
    while (indexed->second != position) ++indexed;
    by_key_.erase(indexed);
    used_ -= entry.charged;
    entry.position.reset();
    if (entry.value) entry.value->evict();
    by_use_.erase(position);
  }

  // Decoding has an arena of its own, so that a thread that waits there cannot pick up another file and wait
  // for itself. (tbb::collaborative_call_once is meant for this, but in oneTBB 2021.8 its callers do pick up
  // files.)
  tbb::task_arena arena_{tbb::this_task_arena::max_concurrency()};
  u64 budget_;
  std::mutex mutex_;
  Queue by_use_;  // least recently used first
  std::multimap<u64, typename Queue::iterator> by_key_;
  u64 used_ = 0;
};

}  // namespace profuse
