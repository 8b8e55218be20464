// The heap section of an indexed profile. Integers are u64 unless said otherwise; offsets count from the
// start of the file; tables are those of formats/common/hash_table.h.
//
//   version 2    2; offsets of the record buckets, frame items, frame buckets, stack items, stack buckets;
//                schema; record table; frame table; stack table
//   version 3    3; offsets of the radix array, record items, record buckets; schema; frames; radix array;
//                record table
//   version 4    as 3, with the offset of the data accesses (or 0) and a summary before the schema, and the
//                data accesses at the end
//
//   schema       how many fields, and their ids
//   frame        GUID, u32 line offset, u32 column, u8 is inline
//   table item   hash, 8 (but not in the stack table), data length, key (the hash again), data
//   record       how many allocation sites, each a stack and the schema's fields; how many call sites, each
//                a stack and, in version 4, a counted list of callee GUIDs
//   stack        version 2: the key of an item that lists frames' keys. Later: the u32 index in the radix
//                array of a depth, after which that many frame indexes follow, innermost first. A word -K
//                among them stands for the frames from K words further on, so that stacks share their
//                outer frames.
//   summary      u32 6; the number of contexts, of cold ones and of hot ones; the largest total size of a
//                cold context, of one that is neither, and of a hot one
//   data access  how many strings, and cold symbols; a padded names chunk of the strings and then the cold
//                symbols again, after its size; a counted list of cold literals' hashes; how many records,
//                each a string's index or a hash, u8 is a hash, a count, and a counted list of string index
//                and u32 line
#pragma once

#include "formats/common/for_each.h"
#include "formats/common/limits.h"
#include "formats/common/reader.h"
#include "formats/common/writer.h"
#include "formats/memprof/profile.h"

namespace profuse::memprof {

inline constexpr u32 oldest_section_version = 2;
inline constexpr u32 newest_section_version = 4;
inline constexpr u64 frame_size = 17;

struct Section {
  Profile profile;
  std::vector<SitePlace> sites;  // in the file's order
  u64 version = 0;
  u64 end = 0;  // the file offset at which the section ends
};

Section read_section(std::string_view file, u64 offset, MemoryBudget& budget);

// Every block's values must fit their fields; see Block::fit. Before version 4, callees and data accesses are
// left out.
Pieces write_section(const Profile& profile, u32 version, u64 offset, ForEach for_each);

DataAccess read_data_access(Reader& in, MemoryBudget& budget);
std::string write_data_access(const DataAccess& data, bool compresses_names);

}  // namespace profuse::memprof
