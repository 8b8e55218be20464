// Indexed profiles (.profdata), which compilers and llvm-cov read. All integers are little-endian.
//
//   header        u64 magic, version and flags, 0, 0 (names are hashed with MD5), offset of the bucket array;
//                 then the offsets of: heap data (8+), binary ids (9+), traces (10+), vtable names (12+)
//   summary       u64 6, 16; functions, counters, largest first counter, largest counter, largest other
//                 counter, total; 16 cutoffs. A second one follows under flag::context_sensitive.
//   hash table    see formats/common/hash_table.h. An item is u64 name hash, name length and data length;
//                 the name; and for each function hash: u64 hash, u64 number of counts, the counts, the
//                 bitmap (11+), uniformity bits (14), a value block
//   heap data     under flag::heap; see formats/memprof/section.h
//   binary ids    u64 size, then as in a raw image
//   vtable names  u64 size, then a names section, padded to 8
//   traces        under flag::temporal: u64 how many, stream size; for each, weight, length and name hashes
//
// Version 1 does not store the number of counts. Value blocks arrive in version 3, and the summary in 4.
// Versions 11 to 13 widen each bitmap byte to a u64, and 14 packs them. Versions 5 to 7 have the layout of 4,
// and 13 that of 12; they only tell clang to hash or number functions another way: see versions.h.
#pragma once

#include "formats/common/lazy_pieces.h"
#include "formats/common/limits.h"
#include "formats/instr/entry_cache.h"
#include "formats/instr/record_list.h"

namespace profuse::instr {

inline constexpr std::string_view indexed_magic = "\xfflprofi\x81";

inline constexpr u32 oldest_written_version = 4;
inline constexpr u32 newest_indexed_version = 14;

// The first indexed version to store each thing.
namespace since {
inline constexpr u32 values = 3;
inline constexpr u32 summary = 4;
inline constexpr u32 branch_counters = 7;
inline constexpr u32 memprof = 8;
inline constexpr u32 binary_ids = 9;
inline constexpr u32 traces = 10;
inline constexpr u32 bitmaps = 11;
inline constexpr u32 vtables = 12;
inline constexpr u32 narrow_hashes = 13;
inline constexpr u32 packed_bitmaps = 14;
}  // namespace since

bool looks_like_indexed(std::string_view bytes);

// Reads all but the heap section. A sink, if there is one, gets the records unless the bucket array is
// damaged.
void read_indexed(std::string_view bytes, const Limits& limits, const EntryCache& known, MemoryBudget& budget,
                  RecordList& out, const RecordSink* sink = nullptr);

// Returns the heap section, given the file offset at which it will start.
using WriteHeap = std::function<Pieces(u64 offset)>;

// The caller must first remove vtable sites and traces if `version` cannot hold them. Anything else that the
// version lacks is left out here. The profile must outlive the result.
LazyPieces write_indexed(const Profile& profile, u32 version, ForEach for_each = serial_for,
                         const WriteHeap& write_heap = {});

}  // namespace profuse::instr
