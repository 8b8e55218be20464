#include "stages/instr/merge/trace_sampler.h"

#include <algorithm>
#include <span>

#include "formats/common/writer.h"

namespace profuse::instr {
namespace {

u64 hash_of(u64 seed, std::span<const u64> words) {
  Writer out;
  out.write<u64>(seed);
  for (const u64 word : words) out.write<u64>(word);
  return md5_hash(out.take());
}

}  // namespace

void TraceSampler::add(const TraceSums& sums) {
  for (const auto& [key, count] : sums.copies) add(key, count);
  const std::scoped_lock lock(mutex_);
  add_to(totals_.stream_size, sums.stream_size);
  add_to(totals_.shortened, sums.shortened);
  add_to(totals_.passed_over, sums.passed_over);
}

void TraceSampler::add(const TraceSums::Key& key, u64 count) {
  constexpr u64 max_tickets = 1'000'000;  // for one trace
  const std::span<const u64> kept =
      std::span(key.trace.functions).first(std::min<u64>(key.trace.functions.size(), limits_.length));
  const u64 content = hash_of(key.trace.weight, kept);
  const std::scoped_lock lock(mutex_);
  if (kept.size() < key.trace.functions.size()) add_to(totals_.shortened, count);
  if (kept.empty()) return;
  add_to(totals_.passed_over, count);
  std::array<u64, 2>& copies = copies_[content];
  const u64 before = saturating_add(copies[0], copies[1]);
  add_to(copies.at(key.follows_weight ? 1 : 0), count);
  std::shared_ptr<const Trace> trace;
  for (u64 copy = before; copy < std::min(saturating_add(before, count), max_tickets); ++copy) {
    const u64 ticket = hash_of(copy, {&content, 1});
    if (winners_.size() == limits_.traces && (winners_.empty() || ticket >= winners_.rbegin()->first))
      continue;
    if (!trace) trace = std::make_shared<const Trace>(Trace{key.trace.weight, {kept.begin(), kept.end()}});
    winners_.emplace(ticket, Winner{content, trace});
    if (winners_.size() > limits_.traces) winners_.erase(std::prev(winners_.end()));
  }
}

std::vector<Trace> TraceSampler::sample() const {
  std::vector<Trace> traces;
  traces.reserve(winners_.size());
  for (const auto& [ticket, winner] : winners_) traces.push_back(*winner.trace);
  std::ranges::sort(traces);
  return traces;
}

TraceSums TraceSampler::remainder() const {
  TraceSums sums = totals_;
  for (const auto& [ticket, winner] : winners_) {
    for (const bool follows_weight : {false, true}) {
      const u64 count = copies_.at(winner.content).at(follows_weight ? 1 : 0);
      if (count > 0 && sums.copies.try_emplace({*winner.trace, follows_weight}, count).second)
        sums.passed_over -= std::min(count, sums.passed_over);
    }
  }
  return sums;
}

}  // namespace profuse::instr
