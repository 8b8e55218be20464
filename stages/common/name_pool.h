// Keeps one copy of each name for the length of a job, however many inputs spell it.
#pragma once

#include <atomic>
#include <span>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/hash/hash.h>

#include "formats/common/name.h"
#include "stages/common/arena.h"
#include "stages/common/kernels.h"
#include "stages/common/striped.h"

namespace profuse {

// The hash for formats that prescribe none. It differs from run to run, so it must not affect the output's
// order.
inline u64 fast_hash(std::string_view text) {
  return absl::HashOf(absl::string_view(text.data(), text.size()));
}

struct TextHash {
  size_t operator()(std::string_view text) const { return fast_hash(text); }
};

class NamePool {
 public:
  // `hash_each` computes Name::hash for a format that prescribes a hash. If it is null, fast_hash is used.
  explicit NamePool(Kernels::HashEach hash_each = nullptr, WaitTimer waits = {})
      : hash_each_(hash_each), shards_(waits) {}

  // Returns the pooled name for each text, and adds those that are new. Safe to call from any thread.
  std::vector<const Name*> intern(std::span<const std::string_view> texts) {
    Novelty ignored;
    return intern(texts, ignored);
  }

  // What was new to the pool.
  struct Novelty {
    std::atomic<u64> names = 0;
    std::atomic<u64> text_size = 0;
  };
  std::vector<const Name*> intern(std::span<const std::string_view> texts, Novelty& novelty);

 private:
  // Names are looked up by fast_hash, so that the prescribed hash is computed only for new names.
  struct Shard {
    const Name* intern(u64 key, const Name* wanted);

    absl::flat_hash_map<u64, const Name*> names;  // on a collision, a name takes the next free key
  };

  void intern_batch(std::span<const std::string_view> texts, std::span<const Name*> names, Novelty& novelty);
  // Sets the pooled name for each text, or null if the text is new or its key belongs to another text.
  void find(std::span<const std::string_view> texts, std::span<const u64> keys, std::span<const Name*> names);

  Kernels::HashEach hash_each_;
  Striped<Shard> shards_;
  Arena memory_;
};

}  // namespace profuse
