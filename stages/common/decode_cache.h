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
#include <thread>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include "formats/common/integers.h"
#include "stages/common/thread_sanitizer.h"
#include "stages/common/waits.h"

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

// `Value` is immutable, and has memory() and surplus(). The surplus is the part of its memory that the result
// will not need later anyway. Safe to use from any thread.
template <std::derived_from<Cacheable> Value>
class DecodeCache {
 public:
  // Past `budget` bytes, the entries that went unused longest are forgotten, all but the newest. 0 keeps
  // nothing. The surplus has a smaller budget, which grows only for values that keep coming back, so that a
  // corpus with little in common does not fill the cache.
  explicit DecodeCache(u64 budget, WaitTimer waits = {})
      : budget_(budget), waits_(waits), least_room_(std::min(u64{16} << 20U, budget / 4)) {}

  // A cached value for which matches(value) holds, or else the shared_ptr that decode() returns. Threads that
  // want a value while it is being decoded help with the parallel loops of that decoding.
  template <class Matches, class Decode>
  std::shared_ptr<const Value> find_or_decode(u64 key, const Matches& matches, const Decode& decode) {
    for (std::vector<std::shared_ptr<Entry>> tried;;) {
      std::shared_ptr<const Value> value;
      std::exception_ptr failure;
      const auto fill = [&](Entry& mine) {
        try {
          value = decode();
        } catch (...) {
          failure = std::current_exception();
        }
        publish(mine, value);
      };
      auto [entry, task] = next_candidate(key, tried, fill);
      if (task) {
        run(*entry, std::move(task), fill);
        if (failure) std::rethrow_exception(failure);
        return value;
      }
      wait_for(*entry);
      if (entry->value && matches(*entry->value)) return entry->value;
      tried.push_back(entry);
    }
  }

  // For when no thread decodes any more.
  void clear() {
    while (!by_key_.empty()) forget(*by_key_.begin()->second);
  }

 private:
  // Bounds the checks for one file when many different values share a key.
  static constexpr size_t max_candidates = 8;

  struct Entry;
  using Position = typename std::list<std::shared_ptr<Entry>>::iterator;

  struct Entry {
    u64 key = 0;
    tbb::task_group_context context{
        tbb::task_group_context::isolated,
        tbb::task_group_context::default_traits | tbb::task_group_context::concurrent_wait};
    tbb::task_group decoding{context};
    ForkJoin ordering;
    std::atomic<bool> is_done = false;
    std::shared_ptr<const Value> value;  // null if decoding failed
    bool is_cached = true;
    Position position;
    u64 memory = 0;
    u64 surplus = 0;
  };

  template <class Fill>
  void run(Entry& entry, tbb::task_handle task, const Fill& fill) try {
    if (has_helpers()) {
      entry.ordering.fork();
      arena_.execute([&] { entry.decoding.run_and_wait(std::move(task)); });
      entry.ordering.join();
    } else {
      fill(entry);
    }
  } catch (...) {
    publish(entry, nullptr);
    throw;
  }

  void wait_for(Entry& entry) {
    while (!entry.is_done.load(std::memory_order_acquire)) {
      waits_.time(Wait::first_decode, [&] {
        if (has_helpers()) {
          arena_.execute([&] { entry.decoding.wait(); });
        } else {
          std::this_thread::yield();
        }
      });
    }
  }

  // It has a slot for each of the job's threads, but oneTBB warns of an arena that asks for more workers than
  // may run now. So the other slots are kept for threads that enter by themselves.
  static tbb::task_arena inner_arena() {
    const int slots = tbb::this_task_arena::max_concurrency();
    const auto running =
        static_cast<int>(tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
    return {slots, static_cast<unsigned>(1 + std::max(slots - running, 0))};
  }

  [[nodiscard]] bool has_helpers() const { return arena_.max_concurrency() > 1; }

  // An entry not yet tried. If it is a new one, also the task that will `fill` it, for the caller to run.
  template <class Fill>
  std::pair<std::shared_ptr<Entry>, tbb::task_handle> next_candidate(
      u64 key, const std::vector<std::shared_ptr<Entry>>& tried, const Fill& fill) {
    const std::unique_lock lock = waits_.lock(mutex_);
    const auto [first, last] = by_key_.equal_range(key);
    for (auto candidate = first; candidate != last; ++candidate) {
      const std::shared_ptr<Entry> entry = candidate->second;
      if (std::ranges::find(tried, entry) != tried.end()) continue;
      entries_.splice(entries_.end(), entries_, entry->position);
      return {entry, tbb::task_handle()};
    }
    if (static_cast<size_t>(std::distance(first, last)) >= max_candidates) forget(*first->second);
    const auto entry = std::make_shared<Entry>();
    entry->key = key;
    entry->position = entries_.insert(entries_.end(), entry);
    by_key_.emplace(key, entry);
    return {entry,
            entry->decoding.defer([&fill, &mine = *entry]() PROFUSE_TASK_BODY { run_task(mine, fill); })};
  }

  template <class Fill>
  static void run_task(Entry& entry, const Fill& fill) {
    const ForkJoin::Task task(entry.ordering);
    fill(entry);
  }

  void publish(Entry& entry, const std::shared_ptr<const Value>& value) {
    const std::unique_lock lock = waits_.lock(mutex_);
    if (entry.is_done) return;
    entry.value = value;
    entry.is_done.store(true, std::memory_order_release);
    if (!entry.is_cached) {
      if (value) value->evict();
    } else if (!value || budget_ == 0) {
      forget(entry);
    } else {
      charge(entry);
    }
  }

  void charge(Entry& entry) {
    constexpr u32 decodings_of_a_repeat = 3;
    used_ += entry.memory = sizeof(Entry) + entry.value->memory();
    surplus_ += entry.surplus = sizeof(Entry) + entry.value->surplus();
    least_room_ = std::max(least_room_, 3 * entry.surplus);
    if (++decodings_[entry.key] == decodings_of_a_repeat) room_for_repeats_ += entry.surplus;
    entries_.splice(entries_.end(), entries_, entry.position);
    while (entries_.size() > 1 && (used_ > budget_ || surplus_ > least_room_ + room_for_repeats_))
      forget(*entries_.front());
  }

  void forget(Entry& entry) {
    const std::shared_ptr<Entry> until_we_are_done = *entry.position;
    auto indexed = by_key_.lower_bound(entry.key);
    while (indexed->second.get() != &entry) ++indexed;
    by_key_.erase(indexed);
    used_ -= entry.memory;
    surplus_ -= entry.surplus;
    entry.is_cached = false;
    entries_.erase(entry.position);
    if (entry.value) entry.value->evict();
  }

  // Decoding has an arena of its own, so that a thread that waits there cannot pick up another file and wait
  // for itself.
  tbb::task_arena arena_ = inner_arena();
  u64 budget_;
  WaitTimer waits_;
  std::mutex mutex_;
  u64 used_ = 0;
  u64 surplus_ = 0;
  u64 least_room_;            // for the surplus
  u64 room_for_repeats_ = 0;  // more of it, for the values that were evicted and decoded again
  std::list<std::shared_ptr<Entry>> entries_;  // least recently used first
  std::multimap<u64, std::shared_ptr<Entry>> by_key_;
  absl::flat_hash_map<u64, u32> decodings_;  // of each key
};

}  // namespace profuse
