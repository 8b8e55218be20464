#include "stages/bolt/merge/fdata.h"

#include "formats/common/counts.h"

namespace profuse::bolt {
namespace {

void add_counts(Counts& sum, const Counts& counts, u64 weight = 1) {
  add_to(sum.count, counts.count, weight);
  add_to(sum.mispredicted, counts.mispredicted, weight);
}

}  // namespace

void FdataShards::add(std::span<const Line> lines) {
  // Neighbouring lines mostly name the same function.
  std::vector<std::string_view> texts;
  std::vector<std::pair<u32, u32>> positions;
  positions.reserve(lines.size());
  const auto position_of = [&](std::string_view name) {
    for (size_t i = texts.size(); i > 0 && i + 2 > texts.size(); --i) {
      if (texts[i - 1] == name) return static_cast<u32>(i - 1);
    }
    texts.push_back(name);
    return static_cast<u32>(texts.size() - 1);
  };
  for (const Line& line : lines)
    positions.push_back({position_of(line.from.name), position_of(line.to.name)});
  const std::vector<const Name*> names = names_.intern(texts);

  shards_.add_batch(
      lines.size(), [&](size_t i) { return names[positions[i].first]->hash; },
      [&](auto& shard, size_t i) {
        const Line& line = lines[i];
        const Key key{names[positions[i].first], line.from.offset, names[positions[i].second], line.to.offset,
                      line.from.type << 8U | line.to.type};
        add_counts(shard[key], line.counts);
      });
}

std::vector<std::vector<FdataRecord>> FdataShards::take() {
  return shards_.take_each([](const auto& shard) {
    std::vector<FdataRecord> records;
    records.reserve(shard.size());
    for (const auto& [key, counts] : shard) {
      const auto& [from, from_offset, to, to_offset, types] = key;
      records.push_back({{from, from_offset, static_cast<u8>(types >> 8U)},
                         {to, to_offset, static_cast<u8>(types)},
                         counts});
    }
    return records;
  });
}

void LineSums::add(const LineMatches& seen, u64 weight) {
  repeats_.resize(known.size());
  recounts_.resize(known.size());
  for (const auto [first, end] : seen.repeats) {
    for (u32 line = first; line < end; ++line) repeats_[line] = saturating_add(repeats_[line], weight);
  }
  for (const auto& [line, counts] : seen.recounts) {
    add_counts(recounts_[line].sum, counts, weight);
    recounts_[line].any = true;
  }
}

void LineSums::flush(FdataShards& shards) {
  constexpr size_t lines_in_a_batch = 4096;
  parallel_for_batches(repeats_.size(), lines_in_a_batch, [&](size_t first, size_t last) {
    std::vector<Line> lines;
    lines.reserve(last - first);
    for (size_t i = first; i < last; ++i) {
      if (repeats_[i] == 0 && !recounts_[i].any) continue;  // cached from a file that turned out bad
      Line& line = lines.emplace_back(known[i]);
      const Counts as_known = std::exchange(line.counts, recounts_[i].sum);
      add_counts(line.counts, as_known, repeats_[i]);
    }
    shards.add(lines);
  });
  *this = LineSums();
}

void FdataHeaders::add(const FdataHeader& header) {
  add(FdataHeaders{header.mode, header.is_bolted, {header.events}});
}

void FdataHeaders::add(const FdataHeaders& other) {
  mode = std::max(mode, other.mode);
  is_bolted |= other.is_bolted;
  events.insert(other.events.begin(), other.events.end());
}

MergedFdata shard_merge(std::span<FdataSums* const> all, FdataShards& shards) {
  MergedFdata merged;
  for (const FdataSums* sums : all) merged.headers.add(sums->headers);
  merged.parts = shards.take();
  return merged;
}

}  // namespace profuse::bolt
