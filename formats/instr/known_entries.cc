#include "formats/instr/known_entries.h"

#include <limits>

namespace profuse::instr {

void KnownEntries::add(u64 name_hash, std::string_view blank, u32 version) {
  if (blank.size() > std::numeric_limits<u32>::max()) blank = {};
  numbers_.try_emplace(name_hash, static_cast<u32>(entries_.size()));
  entries_.push_back({name_hash, text_.size(), static_cast<u32>(blank.size()), version});
  text_ += blank;
}

void KnownEntries::reserve(size_t entries, size_t bytes) {
  text_.reserve(bytes);
  entries_.reserve(entries);
  numbers_.reserve(entries);
}

}  // namespace profuse::instr
