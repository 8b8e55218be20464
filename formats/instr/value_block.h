// One function's value profile, as both raw and indexed files store it:
//
//   u32 size of the block, a multiple of 8;  u32 number of kinds
//   for each kind that has sites:
//     u32 kind;  u32 number of sites;  u8 number of values at each site, padded to 8
//     u64 value and u64 count for each value, site after site
#pragma once

#include <span>
#include <string_view>

#include "formats/common/reader.h"
#include "formats/common/writer.h"
#include "formats/instr/profile.h"

namespace profuse::instr {

// Removes and returns the next block, checking only its size.
std::string_view take_value_block(Reader& in);

// The block of a function with no value sites.
inline constexpr std::string_view empty_value_block{"\x08\0\0\0\0\0\0\0", 8};

// Calls found(SiteValue) for each value in a block, and returns the block's site counts. Throws an Error if
// `expected` is not null and the counts differ from it.
template <class Found>
SiteCounts read_value_block(Reader block, const SiteCounts* expected, const Found& found) {
  SiteCounts counts{};
  block.bytes(4, "its size");
  u32 seen = 0;
  for (u32 kinds = block.read<u32>("the number of value kinds"); kinds > 0; --kinds) {
    const Place place = block.place();
    const u32 kind = block.read<u32>("a value kind");
    const u32 sites = block.read<u32>("the number of value sites");
    if (kind >= value_kinds || (seen >> kind & 1U) != 0) {
      throw damaged(place, "value kind {} is unknown or repeated", kind);
    }
    seen |= 1U << kind;
    counts[kind] = static_cast<u16>(sites);
    if (sites != counts[kind])
      throw damaged(place, "{} value sites are more than a function can have", sites);
    if (expected != nullptr && sites != (*expected)[kind]) {
      throw damaged(place, "value profile data has {} sites of kind {}, but its function has {}", sites, kind,
                    (*expected)[kind]);
    }
    const std::string_view values_at = block.padded(sites, "the value sites");
    for (u32 site = 0; site < sites; ++site) {
      for (auto values = static_cast<u8>(values_at[site]); values > 0; --values) {
        const u64 value = block.read<u64>("a profiled value");
        const u64 count = block.read<u64>("a value's count");
        found(SiteValue{{static_cast<u16>(kind), static_cast<u16>(site)}, value, count});
      }
    }
  }
  if (!block.empty()) {
    throw damaged(block.place(), "value profile data has {} bytes after its last value", block.rest().size());
  }
  return counts;
}

inline u64 value_block_size(const SiteCounts& sites, size_t values) {
  u64 size = 8 + 16 * values;
  for (const u64 count : sites) size += count == 0 ? 0 : 8 + count + padding_to_8(count);
  return size;
}

// `values` are in site order, with no more than max_values_at_a_site for any one site.
void write_value_block(Writer& out, const SiteCounts& sites, std::span<const SiteValue> values);

}  // namespace profuse::instr
