// Adds up files by path. Each shape that a path has is summed apart, and emit chooses among them.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "stages/gcda/sum.h"
#include "stages/merge/current_build.h"
#include "stages/merge/shards.h"

namespace profuse::gcda {

// By a hash of the path. Most paths have one shape, and shapes are long, so only a path's later shapes are
// hashed too. On a collision, a sum takes the next free key.
using SumTable = absl::flat_hash_map<u64, Sum>;

class LocalSums {
 public:
  explicit LocalSums(Shards<SumTable>& shards) : shards_(&shards) {}

  void add(const Sum& file, u64 weight);
  [[nodiscard]] size_t memory() const { return memory_; }
  void flush();

 private:
  Shards<SumTable>* shards_;
  SumTable sums_;
  size_t memory_ = 0;
};

// By path, and then shape.
using Merged = std::vector<Sum>;

Merged take_merged(Shards<SumTable>& shards);

// For --current, an object file stands for a function, since the functions of two shapes are never mixed.
FunctionId id_of(const Sum& sum);

void revise(Merged& merged, const auto& visit) {
  Merged kept;
  for (Sum& sum : merged) {
    if (visit(id_of(sum), [&](const auto& change) { sum.for_each_count(change); }))
      kept.push_back(std::move(sum));
  }
  merged = std::move(kept);
}

// gcov refuses a file whose stamp is not that of today's notes, and the largest need not be the newest.
void take_stamps(Merged& merged, const CurrentBuild& build);

}  // namespace profuse::gcda
