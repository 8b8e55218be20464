// What a section of an lcov tracefile holds: the coverage of one source file under one test name.
//
// Every record has a key, and add() joins two records that have the same one. Each field is a sum, a minimum,
// a maximum or an OR, so the order of adding does not matter. Names are pooled, and keys compare their
// addresses. The order of keys therefore differs from run to run, and must not reach the output.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <optional>
#include <tuple>
#include <vector>

#include "formats/common/counts.h"
#include "formats/common/error.h"
#include "formats/common/grouping.h"
#include "formats/common/name.h"
#include "formats/common/ratio.h"

namespace profuse::lcov {

inline constexpr const char* format_name = "lcov tracefile";

// The largest count that is written. Bazel reads counts as signed 64-bit numbers.
inline constexpr u64 max_count = std::numeric_limits<i64>::max();

inline std::uintptr_t identity(const Name* name) { return std::bit_cast<std::uintptr_t>(name); }

struct Function {
  [[nodiscard]] auto key() const { return identity(name); }
  void add(const Function& other) {
    add_to(count, other.count);
    has_other_start |= other.has_other_start || (start && other.start && start != other.start);
    if (!start || (other.start && other.start < start)) start = other.start;
    end = std::max(end, other.end);
  }

  const Name* name = nullptr;
  u64 count = 0;
  std::optional<u32> start{};
  std::optional<u32> end{};
  bool has_other_start = false;  // some input has it on a later line
};

struct Branch {
  // Partial merges store these numbers. Of two kinds, the larger wins.
  enum class Kind : u8 { plain = 0, fall_through = 1, exception = 2 };

  [[nodiscard]] auto key() const { return std::tuple(line, block, identity(label), number); }
  void add(const Branch& other) {
    add_to(count, other.count);
    kind = std::max(kind, other.kind);
    is_unreachable |= other.is_unreachable;
    is_evaluated |= other.is_evaluated;
  }

  u32 line = 0;
  u32 block = 0;
  u32 number = 0;  // in the place of a label that is only a number
  Kind kind = Kind::plain;
  bool is_unreachable = false;
  bool is_evaluated = false;  // if not, its count is written as "-"
  const Name* label = nullptr;
  u64 count = 0;
};

// One outcome of one condition of an MC/DC group. Its text is among the fingerprints.
struct Condition {
  [[nodiscard]] auto key() const { return std::tuple(line, group_size, index, is_false); }
  void add(const Condition& other) {
    add_to(count, other.count);
    is_unreachable |= other.is_unreachable;
  }

  u32 line = 0;
  u32 group_size = 0;
  u32 index = 0;
  bool is_false = false;
  bool is_unreachable = false;
  u64 count = 0;
};

struct Line {
  [[nodiscard]] u32 key() const { return line; }
  void add(const Line& other) { add_to(count, other.count); }

  u32 line = 0;
  u64 count = 0;
};

// A text that tells which version of the source was measured. All inputs that have one for a site should have
// the same. The text is part of the key, so those that differ stay apart until the result is written.
struct Fingerprint {
  // Partial merges store these numbers.
  enum class Kind : u8 { version = 0, checksum = 1, condition = 2 };

  struct Site {
    friend auto operator<=>(const Site&, const Site&) = default;

    static Site of(const Line& record) { return {Kind::checksum, record.line}; }
    static Site of(const Condition& record) {
      return {Kind::condition, record.line, record.group_size, record.index, record.is_false};
    }

    Kind kind = Kind::version;
    u32 line = 0;
    u32 group_size = 0;
    u32 index = 0;
    bool is_false = false;
  };

  // Where it was first read, for messages.
  struct Origin {
    friend auto operator<=>(const Origin&, const Origin&) = default;

    InputIndex input = no_input;
    u64 line = 0;  // 0 in a partial merge
  };

  [[nodiscard]] auto key() const { return std::pair(site, identity(text)); }
  void add(const Fingerprint& other) { origin = std::min(origin, other.origin); }

  Site site{};
  const Name* text = nullptr;
  Origin origin{};
};

struct Section {
  std::vector<Function> functions{};
  std::vector<Branch> branches{};
  std::vector<Condition> conditions{};
  std::vector<Line> lines{};
  std::vector<Fingerprint> fingerprints{};
};

// Calls visit() with the same list of each section, for every list whose records have counts.
void for_each_counted_list(const auto& visit, auto&... sections) {
  visit(sections.functions...);
  visit(sections.branches...);
  visit(sections.conditions...);
  visit(sections.lines...);
}

void for_each_list(const auto& visit, auto&... sections) {
  for_each_counted_list(visit, sections...);
  visit(sections.fingerprints...);
}

// Sorts the records by key, and joins those that share one.
template <class Record>
void fold(std::vector<Record>& records) {
  sort_and_combine(records, std::mem_fn(&Record::key), std::mem_fn(&Record::add));
  records.shrink_to_fit();
}

// What is marked unreachable is neither found nor hit.
template <class Record>
Ratio ratio_of(const std::vector<Record>& records) {
  Ratio ratio;
  for (const Record& record : records) {
    if constexpr (requires { record.is_unreachable; }) {
      if (record.is_unreachable) continue;
    }
    ++ratio.found;
    ratio.hit += record.count > 0 ? 1 : 0;
  }
  return ratio;
}

}  // namespace profuse::lcov
