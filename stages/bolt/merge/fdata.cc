#include "stages/bolt/merge/fdata.h"

#include "formats/common/counts.h"

namespace profuse::bolt {
namespace {

void add_counts(Counts& sum, const Counts& counts, u64 weight = 1) {
  add_to(sum.count, counts.count, weight);
  add_to(sum.mispredicted, counts.mispredicted, weight);
}

// Orders offsets as their hexadecimal text is ordered.
std::pair<u64, int> as_text(u64 offset) {
  const int spare_bits = std::countl_zero(offset | 1U) / 4 * 4;
  return {offset << spare_bits, -spare_bits};
}

bool is_before(const FdataRecord& a, const FdataRecord& b) {
  if (a.from.name != b.from.name || a.from.type != b.from.type)
    return std::tie(a.from.type, a.from.name) < std::tie(b.from.type, b.from.name);
  if (a.from.offset != b.from.offset) return as_text(a.from.offset) < as_text(b.from.offset);
  if (a.to.name != b.to.name || a.to.type != b.to.type)
    return std::tie(a.to.type, a.to.name->text) < std::tie(b.to.type, b.to.name->text);
  return as_text(a.to.offset) < as_text(b.to.offset);
}

}  // namespace

void FdataShards::Shard::combine() {
  sort_appended(records, is_before);
  combine_sorted(
      records, [](const FdataRecord& record) { return std::tie(record.from, record.to); },
      [](FdataRecord& sum, const FdataRecord& other) { add_counts(sum.counts, other.counts); });
  combined = records.size();
}

void FdataShards::add(size_t count, const std::function<std::optional<Line>(size_t)>& line) {
  constexpr size_t lines_in_a_batch = 2048;
  parallel_for_batches(count, lines_in_a_batch, [&](size_t first, size_t last) {
    std::vector<Line> lines;
    lines.reserve(last - first);
    for (size_t i = first; i < last; ++i) {
      if (const std::optional<Line> read = line(i)) lines.push_back(*read);
    }
    add(lines);
  });
}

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

  shards_.add_groups_here(
      lines.size(), [&](size_t i) { return names[positions[i].first]->hash; },
      [&](Shard& shard, std::span<const u32> members) {
        for (const u32 i : members) {
          const Line& line = lines[i];
          shard.records.push_back({{names[positions[i].first], line.from.offset, line.from.type},
                                   {names[positions[i].second], line.to.offset, line.to.type},
                                   line.counts});
        }
        constexpr size_t too_few_to_combine = 256;
        if (shard.records.size() > 2 * shard.combined + too_few_to_combine) shard.combine();
      });
}

std::vector<std::vector<FdataRecord>> FdataShards::take() {
  return shards_.take_each([](Shard shard) {
    shard.combine();
    return std::move(shard.records);
  });
}

void LineSums::add(const LineMatches& seen, size_t known_lines, u64 weight) {
  if (known_lines > repeats_.size()) {
    repeats_.resize(known_lines);
    recounts_.resize(known_lines);
    has_recounts_.resize(known_lines);
  }
  for (const auto [first, end] : seen.repeats) {
    for (u32 line = first; line < end; ++line) repeats_[line] = saturating_add(repeats_[line], weight);
  }
  for (const auto& [line, counts] : seen.recounts) {
    add_counts(recounts_[line], counts, weight);
    has_recounts_[line] = 1;
  }
}

void LineSums::add(LineSums other) {
  if (other.repeats_.size() > repeats_.size()) std::swap(*this, other);
  for (size_t i = 0; i < other.repeats_.size(); ++i) {
    add_to(repeats_[i], other.repeats_[i]);
    if (other.has_recounts_[i] == 0) continue;
    add_counts(recounts_[i], other.recounts_[i]);
    has_recounts_[i] = 1;
  }
}

void LineSums::flush(const KnownLines& known, FdataShards& shards) const {
  shards.add(repeats_.size(), [&](size_t i) -> std::optional<Line> {
    if (repeats_[i] == 0 && has_recounts_[i] == 0)
      return std::nullopt;  // cached from a file that was left out
    Line line = known[i];
    const Counts as_known = std::exchange(line.counts, recounts_[i]);
    add_counts(line.counts, as_known, repeats_[i]);
    return line;
  });
}

void add_uncached(const LineMatches& seen, Mode mode, u64 weight, FdataShards& shards) {
  shards.add(seen.uncached.size(), [&](size_t i) {
    Line line = checked_line(seen.uncached[i].text, mode);
    const Counts once = std::exchange(line.counts, {});
    add_counts(line.counts, once, weight);
    return line;
  });
}

void FdataHeaders::add(const FdataHeader& header) {
  add(FdataHeaders{header.mode, header.is_bolted, {header.events}});
}

void FdataHeaders::add(const FdataHeaders& other) {
  mode = std::max(mode, other.mode);
  is_bolted |= other.is_bolted;
  events.insert(other.events.begin(), other.events.end());
}

}  // namespace profuse::bolt
