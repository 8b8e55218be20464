#include "stages/instr/merge/layout_pool.h"

namespace profuse::instr {

bool LayoutPool::add(const Run& run, u64 weight, InputIndex input) {
  std::optional<LayoutSums> borrowed = borrow(*run.layout);
  if (!borrowed && is_sweep_due(*run.layout))
    instr::flush(take([](const Layout& layout, size_t /*arrays*/) { return layout.is_evicted(); }), *shards_);
  LayoutSums sums = borrowed ? std::move(*borrowed) : LayoutSums(run.layout, run.image.bitmap.size());
  sums.add(run, weight, input, *kernels_);
  give_back(std::move(sums));
  return !borrowed;
}

// The thread's own array is the likeliest to be in its core's cache.
std::optional<LayoutSums> LayoutPool::borrow(const Layout& layout) {
  const std::unique_lock lock = waits_.lock(mutex_);
  const auto found = idle_.find(&layout);
  if (found == idle_.end() || found->second.empty()) return std::nullopt;
  std::vector<Idle>& arrays = found->second;
  const auto own =
      std::ranges::find(arrays.begin(), arrays.end() - 1, std::this_thread::get_id(), &Idle::last_user);
  std::iter_swap(own, arrays.end() - 1);
  LayoutSums sums = std::move(arrays.back().sums);
  arrays.pop_back();
  return sums;
}

void LayoutPool::give_back(LayoutSums sums) {
  const std::unique_lock lock = waits_.lock(mutex_);
  std::vector<Idle>& arrays = idle_[&sums.layout()];
  arrays.push_back({std::move(sums), std::this_thread::get_id()});
}

// A sweep looks at every layout, so the more there are, the more must have been added to pay for one.
bool LayoutPool::is_sweep_due(const Layout& added) {
  constexpr u64 least_bytes = u64{4} << 20U;
  constexpr u64 bytes_for_each_layout = 256;
  const std::unique_lock lock = waits_.lock(mutex_);
  added_since_sweep_ += added.memory();
  if (added_since_sweep_ < least_bytes + bytes_for_each_layout * idle_.size()) return false;
  added_since_sweep_ = 0;
  return true;
}

std::vector<LayoutSums> LayoutPool::take(const std::function<bool(const Layout&, size_t)>& is_wanted) {
  std::vector<std::vector<Idle>> taken;
  {
    const std::unique_lock lock = waits_.lock(mutex_);
    for (auto next = idle_.begin(); next != idle_.end();) {
      const auto held = next++;
      std::vector<Idle>& arrays = held->second;
      if (!arrays.empty() && !is_wanted(*held->first, arrays.size())) continue;
      if (!arrays.empty()) taken.push_back(std::move(arrays));
      idle_.erase(held);
    }
  }
  std::vector<LayoutSums> totals(taken.size());
  parallel_for(taken.size(), [&](size_t layout) {
    std::vector<Idle> arrays = std::move(taken[layout]);
    while (arrays.size() > 1) {
      const size_t pairs = arrays.size() / 2;
      parallel_for(pairs,
                   [&](size_t i) { arrays[i].sums.add(arrays[arrays.size() - 1 - i].sums, *kernels_); });
      arrays.resize(arrays.size() - pairs);
    }
    totals[layout] = std::move(arrays.front().sums);
  });
  return totals;
}

void LayoutPool::fold() {
  for (LayoutSums& sums : take([](const Layout& /*layout*/, size_t arrays) { return arrays > 1; }))
    give_back(std::move(sums));
}

void LayoutPool::flush() {
  instr::flush(take([](const Layout& /*layout*/, size_t /*arrays*/) { return true; }), *shards_);
}

}  // namespace profuse::instr
