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

}  // namespace

LineMatches LineCache::read(std::string_view text, std::string_view file, const FdataHeader& header,
                            const Limits& limits) {
  mode_ = header.mode;
  LineMatches seen;
  for (u32 next = 0; !text.empty();) {
    if (follow(text, next, seen) || text.empty() || find(text, next, seen)) continue;
    const std::string_view line = take_line(text);
    at_line_of(file, line, [&] {
      const std::optional<Line> read = read_fdata_line(line, header);
      if (!read) return;
      for (const std::string_view name : {read->from.name, read->to.name}) limits.check_name(name);
      learn(line, read->key_size, seen);
    });
  }
  return seen;
}

// Consumes the lines that repeat the cached ones from `next` on, then one line that differs only in its
// counts. Returns whether there was such a line, which means that the prediction still holds.
bool LineCache::follow(std::string_view& rest, u32& next, LineMatches& seen) const {
  const size_t start = start_of(next);
  const size_t same_until = start + common_prefix(rest, text_.view().substr(start));
  const u32 first = next;
  while (next < lines_.size() && lines_[next].end <= same_until) ++next;
  add_repeat(seen, first, next);
  rest.remove_prefix(start_of(next) - start);

  if (next == lines_.size() || start_of(next) + lines_[next].key_size > same_until) return false;
  if (!recount(rest, next, seen)) return false;
  ++next;
  return true;
}

// Consumes one line whose key is elsewhere in the cache, and predicts that the cached lines after it come
// next. Runs diverge at the same few places, so the line that was found here last time is tried first.
bool LineCache::find(std::string_view& rest, u32& next, LineMatches& seen) {
  if (lines_.empty()) return false;
  u32& instead = lines_[next % lines_.size()].instead;
  if (!rest.starts_with(key_of(instead)) || !recount(rest, instead, seen)) {
    const std::optional<u32> found = look_up(rest);
    if (!found || !recount(rest, *found, seen)) return false;
    instead = *found;
  }
  next = instead + 1;
  return true;
}

// Consumes the first line of `rest`, which has the key of cached line `line`. Returns false, and consumes
// nothing, if its counts are unusual.
bool LineCache::recount(std::string_view& rest, u32 line, LineMatches& seen) const {
  std::string_view after_key = rest.substr(lines_[line].key_size);
  const std::optional<Counts> counts = take_counts(after_key, rest.front(), mode_);
  if (!counts) return false;
  seen.recounts.push_back({line, *counts});
  rest = after_key;
  return true;
}

std::optional<u32> LineCache::look_up(std::string_view rest) const {
  const std::optional<size_t> key_size = guess_key_size(rest.substr(0, rest.find('\n')), mode_);
  if (!key_size) return std::nullopt;
  const std::string_view key = rest.substr(0, *key_size);
  const auto found = by_key_hash_.find(fast_hash(key));
  if (found == by_key_hash_.end() || key_of(found->second) != key) return std::nullopt;
  return found->second;
}

void LineCache::learn(std::string_view line, size_t key_size, LineMatches& seen) {
  const auto index = static_cast<u32>(lines_.size());
  text_.make_room(line.size() + 1);
  text_.room()[line.copy(text_.room(), line.size())] = '\n';
  text_.grew(line.size() + 1);
  if (key_size > std::numeric_limits<u32>::max())
    throw Error(diag::format_limit, "the line is longer than 4 GiB");
  lines_.push_back({text_.size(), static_cast<u32>(key_size)});
  by_key_hash_[fast_hash(line.substr(0, key_size))] = index;
  add_repeat(seen, index, index + 1);
}

Line LineCache::operator[](size_t index) const {
  const std::string_view line = text_.view().substr(start_of(index), lines_[index].end - start_of(index));
  return read_fdata_line(line, {.mode = mode_}).value_or(Line());
}

size_t LineCache::memory() const {
  return text_.size() + lines_.size() * sizeof(Known) + by_key_hash_.capacity() * 2 * sizeof(u64);
}

}  // namespace profuse::bolt
