// The counts of one BOLT profile, for `blame`. They are those that inspect.cc describes.
#include "stages/bolt/merge/fdata.h"
#include "stages/bolt/merge/yaml.h"

namespace profuse::bolt {

// A function with no branch of its own is known to have run from the calls to it.
LineTally::Tallied::Tallied(const Line& line, Tally& tally)
    : key(absl::HashOf(line.from.type, fast_hash(line.from.name), line.from.offset, line.to.type,
                       fast_hash(line.to.name), line.to.offset)),
      count(line.counts.count),
      is_wanted(tally.wants(line.from.name) || tally.wants(line.to.name)) {}

void LineTally::tally(const LineMatches& seen, const KnownLines& known, Tally& tally) {
  while (tallied_.size() < known.size()) tallied_.emplace_back(known[tallied_.size()], tally);
  for (const LineMatches::Uncached& uncached : seen.uncached) {
    const Tallied line(checked_line(uncached.text, known.mode()), tally);
    tally.add(line.key, line.count, line.is_wanted);
  }
  for (const auto [first, end] : seen.repeats) {
    for (const Tallied& line : std::span(tallied_).subspan(first, end - first))
      tally.add(line.key, line.count, line.is_wanted);
  }
  for (const auto& [line, counts] : seen.recounts)
    tally.add(tallied_[line].key, counts.count, tallied_[line].is_wanted);
}

void tally(const YamlFile& file, Tally& tally) {
  for (const std::shared_ptr<const YamlChunk>& chunk : file.chunks) {
    for (const Function& function : chunk->functions) {
      const u64 key = absl::HashOf(fast_hash(function.name), function.hash);
      const bool is_wanted = tally.wants(function.name);
      const u64 before = tally.wanted;
      for (const Block& block : function.blocks) {
        const u64 place = absl::HashOf(key, block.id);
        tally.add(place, block.events, is_wanted);
        for (const Successor& successor : block.successors)
          tally.add(place + 1 + successor.block, successor.count, is_wanted);
        for (const Call& call : block.calls)
          tally.add(absl::HashOf(place, call.offset, call.callee), call.count, is_wanted);
      }
      if (is_wanted && tally.wanted == before) add_to(tally.wanted, function.executions);
    }
  }
}

}  // namespace profuse::bolt
