// Keeps one copy of each name for the length of a job, however many inputs spell it.
#pragma once

#include <atomic>
#include <memory_resource>
#include <span>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/hash/hash.h>

#include "formats/common/name.h"
#include "stages/common/kernels.h"
#include "stages/common/striped.h"

namespace profuse {

// For formats that prescribe no hash. It differs from run to run, so its order must not reach the output.
inline u64 fast_hash(std::string_view text) {
  return absl::HashOf(absl::string_view(text.data(), text.size()));
}

struct TextHash {
  size_t operator()(std::string_view text) const { return fast_hash(text); }
};

class NamePool {
 public:
  // A name's hash is the fast one, unless the format prescribes another.
  explicit NamePool(Kernels::HashEach hash_each = nullptr, WaitTimer waits = {})
      : hash_each_(hash_each), shards_(waits) {}

  // The pool's name for each text. Safe to call from any thread.
  std::vector<const Name*> intern(std::span<const std::string_view> texts);

  // About how many bytes its names have in all.
  [[nodiscard]] u64 text_size() const { return text_size_.load(std::memory_order_relaxed); }

 private:
  // Names are found by the fast hash, so that the prescribed one is taken only for those that are new.
  struct Shard {
    const Name* intern(u64 key, const Name& wanted);

    absl::flat_hash_map<u64, const Name*> names;  // a name whose key is taken has the next that is free
    std::pmr::monotonic_buffer_resource memory;
  };

  // Null for a text that is new, or whose key is another's.
  std::vector<const Name*> find(std::span<const std::string_view> texts, std::span<const u64> keys);

  Kernels::HashEach hash_each_;
  Striped<Shard> shards_;
  std::atomic<u64> text_size_ = 0;
};

}  // namespace profuse
