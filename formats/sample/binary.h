// LLVM's binary sample profiles. Numbers are ULEB128 unless said otherwise.
//
//   raw binary   magic, version, summary, names, then functions to the end of the file
//   extbinary    magic, version; u64 how many sections, and for each u64 type, flags, offset, size; then
//                the sections
//
//   summary      total, largest count, largest head count, how many counts, functions and cutoffs; three
//                numbers for each cutoff
//   names        how many; NUL-terminated strings or, by the section's flags, hashes as numbers or as u64
//   function     head count, then a body whose index is that of a context if the profile has contexts
//   body         name index, total; how many positions, each a line, discriminator and count, and a counted
//                list of name index and count; how many callees, each a line, discriminator and body; under
//                the vtables flag, how many locations, each a line, discriminator and a counted list of
//                name index and count
//   contexts     how many; for each, how many frames, each a name index, line and discriminator, outermost
//                first
//   offsets      how many; for each function its index, and its offset in the functions section that follows
//   symbol list  NUL-terminated names, to the end
//   metadata     to the end, for each function: its index; a checksum and attributes, by the section's
//                flags; unless there are contexts, how many callees, each a line, discriminator and the
//                same again
//
// A compressed section is its plain size, its compressed size and a zlib stream.
#pragma once

#include "formats/common/for_each.h"
#include "formats/common/limits.h"
#include "formats/common/writer.h"
#include "formats/sample/records.h"
#include "formats/sample/symbol_table.h"

namespace profuse::sample::binary {

// The three magic numbers end in the same seven bytes.
inline constexpr std::string_view raw_magic = "\xff\xe5\xd0\xb1\xf4\xc9\x94\xa8\x53";
inline constexpr std::string_view extended_magic = "\x84\xe4\xd0\xb1\xf4\xc9\x94\xa8\x53";
inline constexpr std::string_view compact_magic = "\x82\xe4\xd0\xb1\xf4\xc9\x94\xa8\x53";
inline constexpr u64 version = 103;
// LLVM 23 writes this version on request, in the same layout. Section flags mark its new tables.
inline constexpr u64 newest_version = 104;

// LLVM reads no larger line from a binary profile.
inline constexpr u32 largest_line = 0xffff;

namespace section {
inline constexpr u64 summary = 1;
inline constexpr u64 names = 2;
inline constexpr u64 symbol_list = 3;
inline constexpr u64 offsets = 4;
inline constexpr u64 metadata = 5;
inline constexpr u64 contexts = 6;
inline constexpr u64 functions = 32;
}  // namespace section

// The low half of the flags is for any section, and the high half depends on the type.
namespace flag {
inline constexpr u64 compressed = 1;
inline constexpr u64 flat = 2;
inline constexpr u64 partial = u64{0x1} << 32U;  // summary
inline constexpr u64 contexts = u64{0x2} << 32U;
inline constexpr u64 flow_sensitive = u64{0x4} << 32U;
inline constexpr u64 preinlined = u64{0x10} << 32U;
inline constexpr u64 vtables = u64{0x20} << 32U;
inline constexpr u64 hashed = u64{0x1} << 32U;  // names
inline constexpr u64 fixed_length = u64{0x2} << 32U;
inline constexpr u64 unique_suffixes = u64{0x4} << 32U;
inline constexpr u64 ordered = u64{0x1} << 32U;  // offsets
inline constexpr u64 probes = u64{0x1} << 32U;   // metadata
inline constexpr u64 attributes = u64{0x2} << 32U;
}  // namespace flag

// Returns true also for the compact encoding, so that `read` can refuse it by name.
bool looks_like(std::string_view bytes);

struct SectionEntry {
  u64 type = 0;
  u64 flags = 0;
  u64 offset = 0;
  u64 size = 0;
};

// What a file says of itself. A merge has no use for it.
struct Outline {
  std::optional<Summary> summary;
  std::vector<SectionEntry> sections;  // only extbinary has any
};

void read(std::string_view bytes, const Limits& limits, Records& out, Outline* outline = nullptr);

// The options that only extbinary supports.
struct Layout {
  bool hashes_names = false;
  bool compresses = false;
  bool is_partial = false;  // a function with no samples is unknown, not cold
  bool is_split = false;    // flat functions come last, in a section of their own, even if there are none
  bool omits_empty_contexts = false;  // LLVM 13 rejects a contexts section as damage
};

// Raw binary cannot hold contexts, hashed symbols or vtables, so the profile must have none. Metadata is left
// out.
Pieces write_raw(const Profile& profile, const Summary& summary, ForEach for_each);
Pieces write_extended(const Profile& profile, const Summary& summary, const Layout& layout, ForEach for_each);

}  // namespace profuse::sample::binary
