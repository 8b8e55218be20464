// The shared half of the merge stage: sums that every thread flushes into, split by key hash.
#pragma once

#include <utility>
#include <vector>

#include "stages/common/striped.h"

namespace profuse {

template <class Shard>
class Shards : public Striped<Shard> {
 public:
  using Striped<Shard>::Striped;

  // Empties the shards in parallel, and returns what take(shard) gives for each, in hash order. No thread may
  // be adding any more.
  template <class Take>
  auto take_each(const Take& take) {
    std::vector<decltype(take(Shard()))> parts(shard_count);
    parallel_for(shard_count, [&](size_t i) { parts[i] = take(std::exchange((*this)[i], {})); });
    return parts;
  }

  // The same, with the vectors that take(shard) gives joined into one.
  template <class Take>
  auto take_all(const Take& take) {
    auto parts = take_each(take);
    size_t size = 0;
    for (const auto& part : parts) size += part.size();
    decltype(take(Shard())) all;
    all.reserve(size);
    for (auto& part : parts) {
      all.insert(all.end(), std::move_iterator(part.begin()), std::move_iterator(part.end()));
      part = decltype(all)();
    }
    return all;
  }
};

}  // namespace profuse
