#include "stages/gcda/merge.h"

#include "stages/common/name_pool.h"

namespace profuse::gcda {
namespace {

// Returns the table's sum with the path and the shape of `wanted`, or a new one that has no path.
Sum& find_or_make(SumTable& table, const Sum& wanted) {
  const auto try_key = [&](u64 key) -> Sum* {
    const auto [found, is_new] = table.try_emplace(key);
    Sum& sum = found->second;
    const bool fits = is_new || (sum.path == wanted.path && is_same(sum.object.shape, wanted.object.shape));
    return fits ? &sum : nullptr;
  };
  if (Sum* sum = try_key(absl::HashOf(wanted.path))) return *sum;
  for (u64 key = absl::HashOf(wanted.path, hash_of(wanted.object.shape));; ++key) {
    if (Sum* sum = try_key(key)) return *sum;
  }
}

}  // namespace

void LocalSums::add(const Sum& file, u64 weight) {
  Sum& sum = find_or_make(sums_, file);
  if (sum.path.empty()) {
    sum = Sum::empty_like(file);
    memory_ += sum.memory();
  }
  memory_ += sum.add(file, weight);
}

void LocalSums::flush() {
  for (auto& [key, own] : std::exchange(sums_, {})) {
    shards_->with_shard(fast_hash(own.path), [&, &own = own](SumTable& shard) {
      if (Sum& sum = find_or_make(shard, own); sum.path.empty()) {
        sum = std::move(own);
      } else {
        sum.add(std::exchange(own, {}), 1);
      }
    });
  }
  memory_ = 0;
}

Merged take_merged(Shards<SumTable>& shards) {
  Merged merged = shards.take_all([](SumTable shard) {
    Merged sums;
    sums.reserve(shard.size());
    for (auto& [key, sum] : shard) std::ranges::sort(sums.emplace_back(std::move(sum)).sources);
    return sums;
  });
  std::ranges::sort(merged, {}, [](const Sum& sum) { return std::tie(sum.path, sum.object.shape); });
  return merged;
}

// GCC derives the counts of most edges by subtracting those of others.
FunctionId id_of(const Sum& sum) {
  return {.name = fast_hash(sum.path),
          .version = hash_of(sum.object.shape),
          .absence = Absence::not_built,
          .number = sum.object.stamp,
          .is_subtracted = true};
}

void take_stamps(Merged& merged, const CurrentBuild& build) {
  for (Sum& sum : merged) {
    if (const u32 stamp = build.number_of(fast_hash(sum.path))) sum.object.stamp = sum.smallest_stamp = stamp;
  }
}

}  // namespace profuse::gcda
