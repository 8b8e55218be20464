// State that all threads add to. It is split into locked shards by key hash, so that threads seldom contend.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>

#include "formats/common/grouping.h"
#include "stages/common/parallel.h"
#include "stages/common/waits.h"

namespace profuse {

inline constexpr unsigned shard_bits = 8;
inline constexpr size_t shard_count = size_t{1} << shard_bits;

// Uses the top bits, so that visiting the shards in order visits the hashes in order.
constexpr size_t shard_of(u64 hash) { return hash >> (64 - shard_bits); }

template <class Shard>
class Striped {
 public:
  explicit Striped(WaitTimer waits = {}) : waits_(waits) {}

  // Calls add(shard, i) for each i below `count`, with the shard of hash_of(i) locked.
  template <class HashOf, class Add>
  void add_batch(size_t count, const HashOf& hash_of, const Add& add) {
    add_groups(count, hash_of, [&](Shard& shard, std::span<const u32> members) {
      for (const u32 i : members) add(shard, i);
    });
  }

  // Like add_batch, but calls add(shard, indexes) once with all the indexes that belong to a shard. Each lock
  // is taken once, and a large batch is spread over idle threads.
  template <class HashOf, class Add>
  void add_groups(size_t count, const HashOf& hash_of, const Add& add, size_t items_in_a_task = 512) {
    if (count <= items_in_a_task) {
      add_groups_here(count, hash_of, add);
      return;
    }
    std::vector<u8> shard_numbers(count);
    parallel_for_batches(count, hashes_in_a_task, [&](size_t first, size_t last) {
      for (size_t i = first; i < last; ++i) shard_numbers[i] = static_cast<u8>(shard_of(hash_of(i)));
    });
    const Grouping by_shard(count, shard_count, [&](size_t i) { return shard_numbers[i]; });
    const size_t start = next_start();
    parallel_for_batches(
        shard_count, std::max<size_t>(1, shard_count * items_in_a_task / count),
        [&](size_t first, size_t last) { visit(by_shard, start + first, start + last, add); });
  }

  // The same, on the calling thread alone.
  template <class HashOf, class Add>
  void add_groups_here(size_t count, const HashOf& hash_of, const Add& add) {
    constexpr u32 too_few_to_group = 16;
    if (count <= too_few_to_group) {
      for (u32 i = 0; i < count; ++i) visit(shard_of(hash_of(i)), {&i, 1}, add);
      return;
    }
    const size_t start = next_start();
    visit(Grouping(count, shard_count, [&](size_t i) { return shard_of(hash_of(i)); }), start,
          start + shard_count, add);
  }

  // Calls use(shard) with the shard of one hash locked.
  template <class Use>
  void with_shard(u64 hash, const Use& use) {
    visit(shard_of(hash), {}, [&](Shard& shard, std::span<const u32> /*members*/) { use(shard); });
  }

  // Takes no lock, so use it only after all threads have finished adding.
  Shard& operator[](size_t index) { return slots()[index].shard; }

 private:
  static constexpr size_t hashes_in_a_task = 4096;

  struct alignas(64) Slot {
    std::mutex mutex;
    Shard shard;
  };

  using Slots = std::array<Slot, shard_count>;

  // A job has the stages of every family, and most of them never use their shards.
  Slots& slots() {
    if (!has_slots_.load(std::memory_order_acquire)) {
      const std::scoped_lock lock(making_slots_);
      if (!slots_) slots_ = std::make_unique<Slots>();
      has_slots_.store(true, std::memory_order_release);
    }
    return *slots_;
  }

  // Batches start at different shards, so that threads do not queue behind one another.
  size_t next_start() { return start_.fetch_add(97, std::memory_order_relaxed); }

  template <class Add>
  void visit(const Grouping& by_shard, size_t first, size_t last, const Add& add) {
    for (size_t i = first; i < last; ++i) {
      if (!by_shard[i % shard_count].empty()) visit(i % shard_count, by_shard[i % shard_count], add);
    }
  }
  template <class Add>
  void visit(size_t shard, std::span<const u32> members, const Add& add) {
    Slot& slot = slots()[shard];
    const std::unique_lock lock = waits_.lock(slot.mutex);
    add(slot.shard, members);
  }

  WaitTimer waits_;
  std::atomic<size_t> start_ = 0;
  std::atomic<bool> has_slots_ = false;
  std::mutex making_slots_;
  std::unique_ptr<Slots> slots_;
};

}  // namespace profuse
