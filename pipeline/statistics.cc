#include "pipeline/statistics.h"

#include <algorithm>
#include <functional>

#include <tbb/task_arena.h>

namespace profuse {

Traits Statistics::trait_values() const {
  Traits values;
  for (const auto& [property, firsts] : traits) values.emplace(property.first, firsts.begin()->first);
  return values;
}

bool Statistics::has_trait(const Trait& trait) const {
  const auto firsts = traits.find({trait.conflict, trait.diagnostic});
  return firsts != traits.end() && firsts->second.contains(trait.value);
}

void Statistics::add_traits(const FileFacts& facts, InputIndex input) {
  for (const Trait& trait : facts.traits)
    keep_first(traits[{trait.conflict, trait.diagnostic}], trait.value, input);
}

void Statistics::add_merged(const FileFacts& facts, const partial::Manifest& files, InputIndex input) {
  add_traits(facts, input);
  manifest.add(files);
  if (!facts.readers.empty()) readers.try_emplace(facts.format, facts.readers);
}

void Statistics::add_skipped(InputIndex input, const Message& reason, u64 bytes, SkipKind kind) {
  skipped[input] = {"", reason.text_with_lines(), bytes, kind, std::string(reason.diagnostic.id)};
}

void Statistics::add(const Statistics& other) {
  started += other.started;
  finished += other.finished;
  partials += other.partials;
  stored_bytes += other.stored_bytes;
  expanded_bytes += other.expanded_bytes;
  manifest.add(other.manifest);
  readers.insert(other.readers.begin(), other.readers.end());
  skipped.insert(other.skipped.begin(), other.skipped.end());
  cut_archives.insert(other.cut_archives.begin(), other.cut_archives.end());
  merged.insert(other.merged.begin(), other.merged.end());
  faults.insert(other.faults.begin(), other.faults.end());
  for (const auto& [conflict, firsts] : other.traits) {
    for (const auto& [value, input] : firsts) keep_first(traits[conflict], value, input);
  }
  std::ranges::transform(times, other.times, times.begin(), std::plus<>());
  if (timeline && other.timeline)
    timeline->insert(timeline->end(), other.timeline->begin(), other.timeline->end());
}

StageTimer::~StageTimer() {
  const Clock::duration length = Clock::now() - start_;
  statistics_->times[static_cast<size_t>(stage_)] += length;
  if (!statistics_->timeline) return;
  try {
    statistics_->timeline->push_back(
        {stage_, tbb::this_task_arena::current_thread_index(), input, start_, length});
  } catch (const std::bad_alloc&) {
    statistics_->timeline.reset();
  }
}

}  // namespace profuse
