// A .gcda file: the counters of one object file, from GCC's --coverage and -fprofile-generate, or clang's
// --coverage. Words are 32 bits, in the producer's byte order. A counter is two words, the low one first in
// both orders.
//
//   header     "gcda" as a word, version, stamp, and from GCC 12 a checksum
//   summary    tag, length; runs, sum_max
//   function   tag, length; ident, line checksum, CFG checksum. With a length of 0 it is a placeholder for
//              code that another object supplied, and has neither those nor any records.
//   record     one for each kind of counter that the file has, after each function: tag, length, counters.
//              From GCC 11 a negative length stands for that many zeros.
//   end        a word of 0. The runtime does not truncate a stale file, so anything may follow.
//
// Lengths count words, and from GCC 12 bytes. A record of values is a list of sites:
//
//   GCC 9      value, count, total
//   GCC 10     total, then four times a value and its count, which is stored fourfold
//   GCC 11+    total, how many values, then each with its count. A negative total says that values were lost.
//
// clang writes arcs only, no negative length, its summary last, and two end words. Up to clang 19 that
// summary has another tag and is 0, 0, runs. Linux and Zephyr write no summary and no end word.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "formats/gcda/version.h"

namespace profuse::gcda {

inline constexpr u32 magic = 0x67636461;
inline constexpr u32 function_tag = 0x01000000;
inline constexpr u32 summary_tag = 0xa1000000;
inline constexpr u32 program_summary_tag = 0xa3000000;  // of GCC 8 and older, and so of older clangs

// A negative length claims counters that a file's size does not bound.
inline constexpr u64 max_counters = u64{1} << 26U;

// Files and partial merges store these numbers.
enum class Kind : u8 {
  arcs = 0,
  interval = 1,
  pow2 = 2,
  topn = 3,
  indirect_call = 4,
  average = 5,
  ior = 6,
  time_profiler = 7,
  conditions = 8,
  paths = 9,
};

constexpr u32 tag_of(Kind kind) { return 0x01a10000 + (static_cast<u32>(kind) << 17U); }

std::string_view name_of(Kind kind);

// What a record holds, which decides how two are merged.
enum class Holds : u8 {
  counts,
  sites,
  bits,   // joined by OR
  ranks,  // the smallest above zero wins
};

constexpr Holds holds(Kind kind) {
  if (kind == Kind::topn || kind == Kind::indirect_call) return Holds::sites;
  if (kind == Kind::time_profiler) return Holds::ranks;
  return kind >= Kind::ior ? Holds::bits : Holds::counts;
}

struct Function {
  friend auto operator<=>(const Function&, const Function&) = default;

  u32 ident = 0;
  u32 line_checksum = 0;
  u32 cfg_checksum = 0;
  u32 is_placeholder = 0;  // a whole word, so that functions can be hashed as bytes
};

// What all runs of one object file share.
struct Shape {
  friend auto operator<=>(const Shape&, const Shape&) = default;

  // Whether the file is for -fprofile-use, and not only for coverage.
  [[nodiscard]] bool is_for_optimising() const;

  Version version{};
  u32 checksum = 0;
  std::vector<Kind> kinds{};  // rising
  std::vector<Function> functions{};
  // For each function and then each kind, how many counters or sites its record has. A placeholder's have
  // none.
  std::vector<u32> sizes{};
};

struct Site {
  struct Value {
    u64 value = 0;  // it is signed
    u64 count = 0;
  };

  u64 total = 0;
  bool has_lost_values = false;
  std::vector<Value> values{};  // a value may come more than once
  size_t folded = 0;            // how many there were when each last came once
};

// Partial merges store these numbers. Where files differ, the largest counts.
enum class Layout : u8 {
  bare = 0,  // it has no summary, so either compiler may have made it
  clang = 1,
  gcc = 2,
};

// The counts of a file, or of a sum of files. A record of zeros need take no memory.
struct Object {
  static constexpr u32 absent = ~u32{0};

  // These are empty for a record that is absent.
  [[nodiscard]] std::span<u64> counters_of(size_t record) { return part(std::span(counters), record); }
  [[nodiscard]] std::span<const u64> counters_of(size_t record) const {
    return part(std::span(counters), record);
  }
  [[nodiscard]] std::span<Site> sites_of(size_t record) { return part(std::span(sites), record); }
  [[nodiscard]] std::span<const Site> sites_of(size_t record) const { return part(std::span(sites), record); }

  // Gives an absent record its zeros, or its empty sites.
  void make_present(size_t record, Kind kind) {
    if (starts[record] != absent) return;
    const auto extend = [&](auto& list) {
      starts[record] = static_cast<u32>(list.size());
      list.resize(list.size() + shape.sizes[record]);
    };
    holds(kind) == Holds::sites ? extend(sites) : extend(counters);
  }

  // Calls visit(record, kind) for the records that are not absent.
  void for_each_record(const auto& visit) const {
    const std::span<const Kind> kinds = shape.kinds;
    for (size_t record = 0; const u32 start : starts) {
      if (start != absent) visit(record, kinds[kinds.size() == 1 ? 0 : record % kinds.size()]);
      ++record;
    }
  }

  // A bare file that clang may have made gets clang's layout, which both compilers' tools read.
  [[nodiscard]] bool is_written_as_clang() const;
  [[nodiscard]] bool omits_zeros() const {
    return shape.version.has_negative_lengths() && !is_written_as_clang();
  }

  Shape shape{};
  Layout layout = Layout::bare;
  bool is_little_endian = true;
  u32 stamp = 0;
  u64 runs = 0;
  u64 sum_max = 0;
  std::vector<u32> starts{};  // for each of the shape's sizes, a place in `counters` or `sites`, or `absent`
  std::vector<u64> counters{};
  std::vector<Site> sites{};

 private:
  template <class Item>
  [[nodiscard]] std::span<Item> part(std::span<Item> all, size_t record) const {
    return starts[record] == absent ? std::span<Item>() : all.subspan(starts[record], shape.sizes[record]);
  }
};

// Leaves each value once, in rising order of its bits.
void fold(Site& site);

}  // namespace profuse::gcda
