#include "stages/bolt/decode/line_cache.h"

#include "formats/common/compare.h"
#include "formats/common/text.h"
#include "stages/common/name_pool.h"

namespace profuse::bolt {
namespace {

void add_repeat(LineMatches& seen, u32 first, u32 end) {
  if (first == end) return;
  if (!seen.repeats.empty() && seen.repeats.back().end == first) {
    seen.repeats.back().end = end;
  } else {
    seen.repeats.push_back({first, end});
  }
}

std::optional<u32> find_key(const AppendTable<CachedLine>& lines, std::string_view key, u64 hash) {
  return lines.find(hash, [&](const CachedLine& line) { return line.key() == key; });
}

}  // namespace

Line checked_line(std::string_view text, Mode mode) {
  return read_fdata_line(text, {.mode = mode}).value_or(Line());
}

LineMatches KnownLines::read(std::string_view text, std::string_view file, const FdataHeader& header,
                             const Limits& limits) const {
  LineMatches seen;
  for (u32 next = 0; !text.empty();) {
    if (size() > 0 && (follow(text, next, seen) || text.empty() || find(text, next, seen))) continue;
    const std::string_view line = take_line(text);
    at_line_of(file, line, [&] {
      const std::optional<Line> read = read_fdata_line(line, header);
      if (!read) return;
      for (const std::string_view name : {read->from.name, read->to.name}) limits.check_name(name);
      seen.uncached.push_back({line, fast_hash(line.substr(0, read->key_size)), read->key_size});
    });
  }
  return seen;
}

// Consumes the lines that repeat the cached ones from `next` on, then one line that differs only in its
// counts. Returns whether the prediction still holds.
bool KnownLines::follow(std::string_view& rest, u32& next, LineMatches& seen) const {
  if (next == size()) return false;
  const u32 first = next;
  const u32 block = lines_[first].rest_of_block;
  const size_t same = common_prefix(rest, {lines_[first].text, block});
  size_t taken = 0;
  for (; taken < block && taken + lines_[next].size <= same; ++next) taken += lines_[next].size;
  add_repeat(seen, first, next);
  rest.remove_prefix(taken);
  if (taken == block) return true;

  if (taken + lines_[next].key_size > same || !recount(rest, next, seen)) return false;
  ++next;
  return true;
}

// Consumes one line whose key is elsewhere in the cache, and predicts that the cached lines after it come
// next. Runs diverge at the same few places, so the line that was found here last time is tried first.
bool KnownLines::find(std::string_view& rest, u32& next, LineMatches& seen) const {
  Hint& hint = lines_[std::min<size_t>(next, size() - 1)].instead;
  u32 instead = hint.get();
  if (instead >= size() || !rest.starts_with(lines_[instead].key()) || !recount(rest, instead, seen)) {
    const std::optional<size_t> key_size = guess_key_size(rest.substr(0, rest.find('\n')), mode_);
    if (!key_size) return false;
    const std::string_view key = rest.substr(0, *key_size);
    const std::optional<u32> found = find_key(lines_, key, fast_hash(key));
    if (!found || !recount(rest, *found, seen)) return false;
    instead = *found;
    hint.set(instead);
  }
  next = instead + 1;
  return true;
}

// Consumes the first line of `rest`, which has the key of cached line `line`. Returns false, and consumes
// nothing, if its counts are unusual.
bool KnownLines::recount(std::string_view& rest, u32 line, LineMatches& seen) const {
  std::string_view after_key = rest.substr(lines_[line].key_size);
  const std::optional<Counts> counts = take_counts(after_key, rest.front(), mode_);
  if (!counts) return false;
  seen.recounts.push_back({line, *counts});
  rest = after_key;
  return true;
}

KnownLines LineCache::snapshot() {
  const std::unique_lock lock = waits_.lock(mutex_);
  return {lines_, mode_};
}

void LineCache::learn(LineMatches& seen) {
  std::vector<LineMatches::Uncached>& lines = seen.uncached;
  if (lines.empty()) return;
  const std::unique_lock lock = waits_.lock(mutex_);
  // Another thread, or another chunk of this file, may have brought some of the keys meanwhile.
  u64 block = 0;
  size_t kept = 0;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (i + 8 < lines.size()) lines_.prefetch(lines[i + 8].key_hash);
    const auto [text, key_hash, key_size] = lines[i];
    if (const std::optional<u32> found = find_key(lines_, text.substr(0, key_size), key_hash)) {
      seen.recounts.push_back({*found, checked_line(text, mode_).counts});
    } else {
      block += text.size() + 1;
      lines[kept++] = lines[i];
    }
  }
  lines.resize(kept);
  const u64 cost = block + kept * 2 * sizeof(CachedLine);
  if (cost > std::min<u64>(room_, std::numeric_limits<u32>::max())) return;
  room_ -= cost;
  lines_.reserve(kept);
  add_repeat(seen, static_cast<u32>(lines_.size()), static_cast<u32>(lines_.size() + kept));
  char* copy = text_.allocate(block);
  for (const auto& [text, key_hash, key_size] : std::exchange(lines, {})) {
    copy[text.copy(copy, text.size())] = '\n';
    const CachedLine line{copy, static_cast<u32>(text.size() + 1), static_cast<u32>(key_size),
                          static_cast<u32>(block)};
    lines_.add(line, find_key(lines_, line.key(), key_hash) ? std::nullopt : std::optional(key_hash));
    copy += line.size;
    block -= line.size;
  }
}

void LineCache::clear() {
  lines_ = {};
  text_.clear();
}

}  // namespace profuse::bolt
