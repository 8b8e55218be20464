// Keeps one copy of each name for the length of a job, however many inputs spell it.
#pragma once

#include <memory_resource>
#include <span>
#include <vector>

#include <absl/container/flat_hash_set.h>
#include <absl/hash/hash.h>

#include "formats/common/name.h"
#include "stages/common/shards.h"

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
  using Hash = u64 (*)(std::string_view);

  explicit NamePool(Hash hash) : hash_(hash) {}

  // The pool's name for each text. Safe to call from any thread.
  std::vector<const Name*> intern(std::span<const std::string_view> texts);

 private:
  // Names are found by the fast hash, so that the pool's own, which may be slow, is taken once for each.
  struct Entry {
    u64 fast_hash = 0;
    std::string_view text;
    const Name* name = nullptr;
  };
  struct ByText {
    size_t operator()(const Entry& entry) const { return entry.fast_hash; }
    bool operator()(const Entry& a, const Entry& b) const {
      return a.fast_hash == b.fast_hash && a.text == b.text;
    }
  };
  struct Shard {
    const Name* intern(const Entry& wanted, Hash hash);

    absl::flat_hash_set<Entry, ByText, ByText> names;
    std::pmr::monotonic_buffer_resource memory;
  };

  Hash hash_;
  Shards<Shard> shards_;
};

}  // namespace profuse
