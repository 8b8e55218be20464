// A cache of the hash table entries that readers of indexed profiles have seen in earlier files.
//
// Most functions in a profile never ran, and the entry of such a function has the same bytes in every file of
// its program. The cache keeps the bytes of these *blank* entries, so that one comparison replaces parsing.
#pragma once

#include <string_view>

#include "formats/common/append_table.h"

namespace profuse::instr {

struct CachedEntry {
  // Returns the entry's bytes if it is blank and came from a file of this version, or else an empty string.
  [[nodiscard]] std::string_view blank(u32 file_version) const {
    return {bytes, version == file_version ? size : 0};
  }

  u64 name_hash = 0;
  const char* bytes = nullptr;
  u32 size = 0;
  u32 version = 0;
};

// Only the first entry with each name hash is found by that hash.
using EntryCache = AppendTable<CachedEntry>;

inline std::optional<u32> find_entry(const EntryCache& cache, u64 name_hash) {
  return cache.find(name_hash, [&](const CachedEntry& entry) { return entry.name_hash == name_hash; });
}

}  // namespace profuse::instr
