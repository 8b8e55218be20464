#include "stages/memprof/merge.h"

#include "formats/common/counts.h"
#include "stages/common/parallel_sort.h"

namespace profuse::memprof {

void Extras::add(const Extras& other, u64 weight) {
  data.add(other.data, weight);
  stored_schema |= other.stored_schema;
  written_schema |= other.written_schema;
  add_to(lost_contexts, other.lost_contexts);
  add_to(histograms, other.histograms);
  build_ids.insert(other.build_ids.begin(), other.build_ids.end());
}

void Sums::add(std::span<const Dump> dumps, std::span<const ResolvedContext> seen, u64 weight) {
  blocks_.resize(known.size());
  for (const auto [stack, dump, context] : seen) {
    blocks_[stack].add(dump->block_of(*context), weight);
    extras.histograms += context->histogram.empty() ? 0 : 1;
  }
  for (const Dump& dump : dumps) {
    extras.lost_contexts += dump.contexts.size();
    if (!dump.segments.empty()) extras.build_ids.emplace(dump.segments.front().build_id);
  }
  extras.lost_contexts -= seen.size();
}

void Sums::add_histograms(std::span<const ResolvedContext> seen, u64 weight) {
  blocks_.resize(known.size());
  for (const auto [stack, dump, context] : seen) {
    Block block;
    block.histogram = dump->histogram_of(*context);
    blocks_[stack].add(block, weight);
  }
}

void Sums::add(const Profile& profile, u64 weight) {
  extras.data.add(profile.data, weight);
  shards_->add_batch(
      profile.stacks.size(), [&](size_t i) { return absl::HashOf(profile.stacks[i].first); },
      [&](auto& shard, size_t i) { shard[profile.stacks[i].first].add(profile.stacks[i].second, weight); });
}

// An allocation goes into the record of each function at its innermost address.
void Sums::flush_allocations(std::span<const size_t> used) {
  std::vector<Stack> stacks(used.size());
  for (size_t i = 0; i < used.size(); ++i) stacks[i] = known.frames_of(used[i]);
  shards_->add_batch(
      stacks.size(), [&](size_t i) { return absl::HashOf(stacks[i]); },
      [&](auto& shard, size_t i) {
        Sites& sites = shard[stacks[i]];
        std::set<Guid> functions;
        for (const Frame& frame : known[used[i]].front()->frames) functions.insert(frame.function);
        for (const Guid function : functions) sites.allocations[function].add(blocks_[used[i]]);
      });
}

// Every frame but an allocation's is a call site of its function, and that function's record gets the whole
// inline stack at the frame's address.
void Sums::flush_calls(std::span<const size_t> used) {
  absl::flat_hash_map<const InlineStack*, bool> is_ever_caller;
  for (const size_t stack : used) {
    is_ever_caller.try_emplace(known[stack].front(), false);
    for (const InlineStack* inline_stack : known[stack].subspan(1)) is_ever_caller[inline_stack] = true;
  }
  std::vector<std::pair<const InlineStack*, bool>> inline_stacks(is_ever_caller.begin(),
                                                                 is_ever_caller.end());
  std::erase_if(inline_stacks, [](const auto& inline_stack) {
    return !inline_stack.second && inline_stack.first->frames.size() == 1;
  });
  shards_->add_batch(
      inline_stacks.size(), [&](size_t i) { return absl::HashOf(inline_stacks[i].first->frames); },
      [&](auto& shard, size_t i) {
        const auto [inline_stack, is_caller] = inline_stacks[i];
        Sites& sites = shard[inline_stack->frames];
        for (const Frame& frame : std::span(inline_stack->frames).subspan(is_caller ? 0 : 1))
          sites.calls[frame.function];
      });
}

void Sums::flush() {
  std::vector<size_t> used;
  for (size_t i = 0; i < blocks_.size(); ++i) {
    if (blocks_[i].known.any()) used.push_back(i);  // only bad files had the others
  }
  constexpr size_t stacks_in_a_batch = 1024;
  parallel_for_batches(used.size(), stacks_in_a_batch, [&](size_t first, size_t last) {
    flush_allocations(std::span(used).subspan(first, last - first));
  });
  flush_calls(used);
  std::exchange(blocks_, {});
  known.forget();
}

Merged shard_merge(std::span<Sums* const> all, StackShards& shards) {
  Merged merged;
  for (const Sums* sums : all) merged.extras.add(sums->extras);
  merged.stacks = shards.take_all([](auto shard) {
    std::vector<std::pair<Stack, Sites>> stacks;
    stacks.reserve(shard.size());
    for (auto entry = shard.begin(); entry != shard.end();) {
      auto taken = shard.extract(entry++);
      stacks.emplace_back(std::move(taken.key()), std::move(taken.mapped()));
    }
    return stacks;
  });
  parallel_sort(merged.stacks, [](const auto& a, const auto& b) { return a.first < b.first; });
  return merged;
}

}  // namespace profuse::memprof
