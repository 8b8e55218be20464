// A cache of the hash table entries that a reader of indexed profiles has seen in earlier files.
//
// Most functions in a profile never ran, and the entry of such a function has the same bytes in every file of
// its program. The cache keeps the bytes of these *blank* entries, so that one comparison replaces parsing.
#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "formats/common/integers.h"

namespace profuse::instr {

class EntryCache {
 public:
  // The cache accepts entries until one would take it past `room` bytes, and none after that.
  explicit EntryCache(u64 room) : room_(room) {}

  // Entries are numbered in the order in which they are added. `blank` is the entry's bytes if it is a blank
  // entry, and is otherwise empty.
  void add(u64 name_hash, std::string_view blank, u32 version);
  void reserve(size_t entries, size_t blank_bytes);

  // Returns the number of an entry with this name hash, trying `expected` first.
  [[nodiscard]] std::optional<u32> find(u64 name_hash, u32 expected) const {
    if (expected < entries_.size() && entries_[expected].name_hash == name_hash) return expected;
    const auto found = numbers_.find(name_hash);
    return found != numbers_.end() ? std::optional(found->second) : std::nullopt;
  }

  // Returns the entry's bytes if it is blank and came from a file of this version, or else an empty string.
  [[nodiscard]] std::string_view blank(u32 number, u32 version) const {
    const Entry& entry = entries_[number];
    return {text_.data() + entry.start, entry.version == version ? entry.size : 0};
  }

 private:
  struct Entry {
    u64 name_hash = 0;
    u64 start = 0;
    u32 size = 0;
    u32 version = 0;
  };

  static constexpr u64 entry_cost = 64;  // in the list and the map

  u64 room_;
  std::string text_;
  std::vector<Entry> entries_;
  absl::flat_hash_map<u64, u32> numbers_;  // the first entry with each name hash
};

inline void EntryCache::add(u64 name_hash, std::string_view blank, u32 version) {
  if (entry_cost + blank.size() > std::min<u64>(room_, std::numeric_limits<u32>::max())) {
    room_ = 0;
    return;
  }
  room_ -= entry_cost + blank.size();
  numbers_.try_emplace(name_hash, static_cast<u32>(entries_.size()));
  entries_.push_back({name_hash, text_.size(), static_cast<u32>(blank.size()), version});
  text_ += blank;
}

inline void EntryCache::reserve(size_t entries, size_t blank_bytes) {
  text_.reserve(std::min<u64>(blank_bytes, room_));
  entries = std::min<u64>(entries, room_ / (entry_cost + blank_bytes / std::max<size_t>(entries, 1)));
  entries_.reserve(entries);
  numbers_.reserve(entries);
}

}  // namespace profuse::instr
