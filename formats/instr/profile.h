// The model of an LLVM instrumentation profile, whatever its encoding.
#pragma once

#include <algorithm>
#include <array>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "formats/common/counts.h"
#include "formats/common/error.h"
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
inline constexpr u64 heap = u64{1} << 62U;
inline constexpr u64 temporal = u64{1} << 63U;

// The flags that say what the counters mean.
inline constexpr u64 of_counters =
    loop_entries | ir | context_sensitive | entry_first | byte_coverage | function_entry_only;
inline constexpr u64 of_output = of_counters | temporal;
inline constexpr u64 of_raw_files = of_output | debug_correlated;
}  // namespace flag

// The largest real count. The two values above it are pseudo counts, which mark a function as hot or warm
// without a measurement.
inline constexpr u64 largest_count = saturated - 2;
inline constexpr u64 pseudo_warm = saturated - 1;
inline constexpr u64 pseudo_hot = saturated;

// LLVM's formats and partial merges store these numbers.
enum ValueKind : u8 { indirect_call = 0, memory_size = 1, vtable = 2 };
inline constexpr u32 value_kinds = 3;
inline constexpr size_t max_values_at_a_site = 255;

// How many value sites a function has, by kind.
using SiteCounts = std::array<u16, value_kinds>;

inline bool has_sites(const SiteCounts& sites) { return (sites[0] | sites[1] | sites[2]) != 0; }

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

struct FunctionValue {
  u32 function = 0;  // its index in a layout or a list
  SiteValue seen;
};

// Whether all threads of a GPU wave ran a block together. Raw profiles count how often they did, and indexed
// profiles store only a yes or no.
struct Uniformity {
  [[nodiscard]] bool is_uniform() const { return !is_divergent && uniform >= count - count / 10; }

  u64 uniform = 0;
  u64 count = 0;
  bool is_divergent = false;
};

// Most functions have one or two counters, which then need no allocation.
using Counters = absl::InlinedVector<u64, 2>;

struct Record {
  const Name* name = nullptr;  // hashed with md5_hash
  u64 hash = 0;                // of the function's control flow
  Counters counts{};
  std::vector<u8> bitmap{};              // MC/DC test vectors
  std::vector<SiteValue> values{};       // in site order
  std::vector<Uniformity> uniformity{};  // of each counter, or none
  SiteCounts sites{};
  bool is_pseudo = false;  // its first count is a hot or warm mark, and nothing was measured
  InputIndex origin = 0;   // the first input that had this record
};

// A record wherever it is stored.
struct StoredRecord {
  [[nodiscard]] bool is_pseudo() const { return counts.front() > largest_count; }
  [[nodiscard]] std::span<const SiteValue> values_at(Site site) const {
    return std::ranges::equal_range(values, site, {}, &SiteValue::site);
  }

  std::string_view name;
  u64 name_hash = 0;
  u64 hash = 0;
  std::span<const u64> counts;
  std::span<const u8> bitmap;
  std::span<const SiteValue> values;  // in site order
  SiteCounts sites{};
};

inline StoredRecord as_stored(const Record& record) {
  return {record.name->text, record.name->hash, record.hash, record.counts,
          record.bitmap,     record.values,     record.sites};
}

// Merges two counts. Pseudo counts are not added: hot, the larger, wins over warm.
constexpr u64 combined(u64 a, u64 b, bool is_pseudo) {
  return is_pseudo ? std::max(a, b) : saturating_add(a, b);
}

// The order in which one run first called its functions.
struct Trace {
  u64 weight = 1;
  std::vector<u64> functions{};  // the hashes of their names

  friend auto operator<=>(const Trace&, const Trace&) = default;
};

struct Traces {
  u64 stream_size = 0;  // how many traces the sample was drawn from
  std::vector<Trace> sample{};
};

constexpr bool is_context_sensitive(u64 function_hash) { return (function_hash >> 60U & 1U) != 0; }

struct Profile {
  u64 flags = 0;
  // The records, in parts that can be processed in parallel. They are ordered by name hash, name and function
  // hash from the first part to the last, and no name is in two parts.
  std::vector<std::vector<Record>> parts;
  std::set<std::string> binary_ids;
  std::set<std::string, std::less<>> vtable_names;
  bool compresses_names = true;
  Traces traces;
};

}  // namespace profuse::instr
