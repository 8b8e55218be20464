#include "formats/instr/entry_cache.h"

#include <algorithm>
#include <limits>

namespace profuse::instr {

void EntryCache::add(u64 name_hash, std::string_view blank, u32 version) {
  if (entry_cost + blank.size() > std::min<u64>(room_, std::numeric_limits<u32>::max())) {
    room_ = 0;
    return;
  }
  room_ -= entry_cost + blank.size();
  numbers_.try_emplace(name_hash, static_cast<u32>(entries_.size()));
  entries_.push_back({name_hash, text_.size(), static_cast<u32>(blank.size()), version});
  text_ += blank;
}

void EntryCache::reserve(size_t entries, size_t blank_bytes) {
  text_.reserve(std::min<u64>(blank_bytes, room_));
  entries = std::min<u64>(entries, room_ / (entry_cost + blank_bytes / std::max<size_t>(entries, 1)));
  entries_.reserve(entries);
  numbers_.reserve(entries);
}

}  // namespace profuse::instr
