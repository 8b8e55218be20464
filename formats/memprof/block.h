// What MemProf records of the allocations from one call stack, and how two such records combine.
#pragma once

#include <array>
#include <bitset>
#include <string_view>
#include <vector>

#include "formats/common/integers.h"

namespace profuse::memprof {

enum class Rule : u8 { sum, least, most, junk };

struct Field {
  std::string_view name;
  u8 width;  // in bytes
  Rule rule;
};

// In the order of a raw block. A field's id in a schema is its index plus 1.
inline constexpr std::array<Field, 27> fields = {{
    {"AllocCount", 4, Rule::sum},
    {"TotalAccessCount", 8, Rule::sum},
    {"MinAccessCount", 8, Rule::least},
    {"MaxAccessCount", 8, Rule::most},
    {"TotalSize", 8, Rule::sum},
    {"MinSize", 4, Rule::least},
    {"MaxSize", 4, Rule::most},
    {"AllocTimestamp", 4, Rule::least},
    {"DeallocTimestamp", 4, Rule::most},
    {"TotalLifetime", 8, Rule::sum},
    {"MinLifetime", 4, Rule::least},
    {"MaxLifetime", 4, Rule::most},
    {"AllocCpuId", 4, Rule::most},
    {"DeallocCpuId", 4, Rule::most},
    {"NumMigratedCpu", 4, Rule::sum},
    {"NumLifetimeOverlaps", 4, Rule::sum},
    {"NumSameAllocCpu", 4, Rule::sum},
    {"NumSameDeallocCpu", 4, Rule::sum},
    {"DataTypeId", 8, Rule::most},
    {"TotalAccessDensity", 8, Rule::sum},
    {"MinAccessDensity", 4, Rule::least},
    {"MaxAccessDensity", 4, Rule::most},
    {"TotalLifetimeAccessDensity", 8, Rule::sum},
    {"MinLifetimeAccessDensity", 4, Rule::least},
    {"MaxLifetimeAccessDensity", 4, Rule::most},
    {"AccessHistogramSize", 4, Rule::most},
    {"AccessHistogram", 8, Rule::junk},  // a pointer into the dead process
}};

namespace field {
inline constexpr size_t count = 0;
inline constexpr size_t total_size = 4;
inline constexpr size_t total_lifetime = 9;
inline constexpr size_t total_lifetime_density = 22;
inline constexpr size_t histogram_size = 25;
}  // namespace field

using Schema = std::bitset<fields.size()>;
// The fields that a compiler uses.
inline constexpr Schema default_schema = 1U << field::count | 1U << field::total_size |
                                         1U << field::total_lifetime | 1U << field::total_lifetime_density;
inline constexpr Schema full_schema = (1U << fields.size()) - 1;

struct Block {
  // Reads field `index` from `bytes`, and returns a pointer past it.
  const char* read(size_t index, const char* bytes) {
    const Field& format = fields[index];
    if (format.rule != Rule::junk) values[index] = format.width == 4 ? load<u32>(bytes) : load<u64>(bytes);
    known[index] = true;
    return bytes + format.width;
  }

  void add(const Block& other, u64 weight = 1);

  // Changes the number of allocations, and the other sums in proportion, which keeps their averages.
  void set_count(u64 count);

  // If a sum is too large for its width, scales all the sums down together, so that the averages by which a
  // compiler tells hot from cold stay true. Returns whether it had to.
  bool fit(const Schema& written);

  // Applies clang's default test: the memory is seldom accessed, and lives for 200 s or more on average.
  [[nodiscard]] bool is_cold() const;

  friend bool operator==(const Block&, const Block&) = default;

  std::array<u128, fields.size()> values{};
  std::vector<u64> histogram;  // accesses to each 8 bytes; no indexed profile holds it
  // The fields that some input had. A field that an input's schema lacks must not count as a minimum of 0.
  Schema known;
};

}  // namespace profuse::memprof
