// The model of an LLVM instrumentation profile, whatever its encoding.
#pragma once

#include <array>
#include <set>
#include <string>
#include <vector>

#include "formats/common/counts.h"
#include "formats/common/name.h"

namespace profuse::instr {

// The high half of the version word, in raw and indexed files alike.
namespace flag {
inline constexpr u64 loop_entries = u64{1} << 55U;
inline constexpr u64 ir = u64{1} << 56U;  // clear for front-end instrumentation
inline constexpr u64 context_sensitive = u64{1} << 57U;
inline constexpr u64 entry_first = u64{1} << 58U;
inline constexpr u64 debug_correlated = u64{1} << 59U;
inline constexpr u64 byte_coverage = u64{1} << 60U;
inline constexpr u64 function_entry_only = u64{1} << 61U;
inline constexpr u64 temporal = u64{1} << 63U;

// The flags that say what the counters mean, and so pass from the inputs to the output.
inline constexpr u64 of_counters =
    loop_entries | ir | context_sensitive | entry_first | byte_coverage | function_entry_only;
inline constexpr u64 of_raw_files = of_counters | debug_correlated | temporal;
}  // namespace flag

// The two counts above this one mark a function as hot or warm without a measurement.
inline constexpr u64 largest_count = saturated - 2;

enum ValueKind : u8 { indirect_call, memory_size, vtable };
inline constexpr u32 value_kinds = 3;
inline constexpr size_t most_values_at_a_site = 255;

// How many value sites a function has, by kind.
using SiteCounts = std::array<u16, value_kinds>;

struct Site {
  u16 kind = 0;
  u16 index = 0;

  friend auto operator<=>(const Site&, const Site&) = default;
};

// How often a site saw a value. A call or vtable target is the hash of its name, or 0 if it is unknown.
struct SiteValue {
  Site site;
  u64 value = 0;
  u64 count = 0;

  friend auto operator<=>(const SiteValue&, const SiteValue&) = default;
};

struct Record {
  const Name* name = nullptr;  // hashed with md5_hash
  u64 hash = 0;                // of the function's control flow
  std::vector<u64> counts;
  std::vector<u8> bitmap;         // MC/DC test vectors
  std::vector<SiteValue> values;  // in site order
  SiteCounts sites{};
  u32 origin = 0;  // the first input that had this record; for messages only
};

constexpr bool is_context_sensitive(u64 function_hash) { return (function_hash >> 60U & 1U) != 0; }

struct Profile {
  u64 flags = 0;
  // The records, in parts that can be worked on side by side. They are ordered by name hash, name and
  // function hash from the first part to the last, and no name is in two parts.
  std::vector<std::vector<Record>> parts;
  std::set<std::string> binary_ids;
  std::set<std::string_view> vtable_names;
};

}  // namespace profuse::instr
