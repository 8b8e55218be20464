// GCC's AutoFDO profile, which create_gcov writes. Words are 32 bits and little-endian; a count is two words.
//
//   header       "adcg", version, 0
//   summary      version 3: tag, with no length; counts: total, largest, largest head, how many, functions,
//                cutoffs; for each cutoff a word (millionths) and two counts (the least, how many)
//   names        tag, length; version 3: how many files, and the strings; how many names, and for each a
//                string and, in version 3, the index of its file
//   functions    tag, length, how many; for each its head count, in version 3 its timestamp, and a body
//   modules      tag, length, 0
//   working set  tag, length; 128 times a word and a count
//
//   body         name index, how many positions, how many callees; the positions; for each callee a
//                location and a body
//   position     location (line << 16 | discriminator), how many targets, count; for each target the word 7
//                and two counts (name index, count)
//
// In versions "407*" and 1 (GCC 5 to 11) a string's length counts words, and the string is padded with NULs.
// In 2 (GCC 12 to 15) and 3 (GCC 16) the length counts bytes, the NUL included, so nothing after it is
// aligned. Producers disagree on what the lengths of sections count, and no reader uses them.
#pragma once

#include "formats/common/for_each.h"
#include "formats/common/limits.h"
#include "formats/common/writer.h"
#include "formats/sample/records.h"

namespace profuse::sample::gcov {

inline constexpr size_t word_size = 4;
inline constexpr std::string_view magic = "adcg";
inline constexpr std::array<u32, 4> version_words = {0x3430372a, 1, 2, 3};  // by Encoding

inline constexpr u32 summary_tag = 0xa8000000;
inline constexpr u32 names_tag = 0xaa000000;
inline constexpr u32 functions_tag = 0xac000000;
inline constexpr u32 modules_tag = 0xae000000;
inline constexpr u32 working_set_tag = 0xaf000000;
inline constexpr u32 call_target_type = 7;
inline constexpr u32 no_file = 0xffffffff;

// GCC reads counts as signed.
inline constexpr u64 largest_count = (u64{1} << 63U) - 1;
// The largest line, and the largest discriminator, that a location can hold.
inline constexpr u32 largest_field = 0xffff;

// Returns true also for big-endian profiles, so that `read` can refuse them by name.
bool looks_like(std::string_view bytes);

void read(std::string_view bytes, const Limits& limits, Records& out);

// Every location must fit, there must be no vtables, and only in version 3 may a symbol have a file.
Pieces write(const Profile& profile, Encoding encoding, ForEach for_each);

}  // namespace profuse::sample::gcov
