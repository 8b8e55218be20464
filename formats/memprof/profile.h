// The model of a heap profile, once its addresses are symbolised.
//
// The file formats list, for each function, the call stacks that involve it. One stack involves several
// functions, so this model keeps each stack once, together with its functions.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "formats/memprof/block.h"

namespace profuse::memprof {

using Guid = u64;  // md5_hash of a function's name

struct Frame {
  friend auto operator<=>(const Frame&, const Frame&) = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Frame& frame) {  // NOLINT(readability-identifier-naming)
    return Hash::combine(std::move(hash), frame.function, u64{frame.line_offset} << 32U | frame.column);
  }

  Guid function = 0;
  u32 line_offset = 0;  // from the function's first line
  u32 column = 0;
  bool is_inline = false;
};

using Stack = std::vector<Frame>;  // the innermost frame first

// The allocation sites and call sites that share one stack, by the function whose record lists them.
struct Sites {
  void add(const Sites& other, u64 weight = 1);
  friend bool operator==(const Sites&, const Sites&) = default;

  std::map<Guid, Block> allocations{};
  std::map<Guid, std::set<Guid>> calls{};  // with the callees, where they are known
};

// Samples of static data, which MemProf 4 can carry.
struct DataAccess {
  struct Key {
    std::string symbol;  // empty for a string literal
    u64 literal_hash = 0;

    friend auto operator<=>(const Key&, const Key&) = default;
  };
  struct Samples {
    u64 count = 0;
    std::set<std::pair<std::string, u32>> locations;  // file and line

    friend bool operator==(const Samples&, const Samples&) = default;
  };

  void add(const DataAccess& other, u64 weight = 1);
  [[nodiscard]] bool empty() const { return *this == DataAccess(); }
  friend bool operator==(const DataAccess&, const DataAccess&) = default;

  std::map<Key, Samples> sampled;
  std::set<std::string> cold_symbols;
  std::set<u64> cold_literals;
};

struct Profile {
  [[nodiscard]] bool empty() const { return stacks.empty() && data.empty(); }
  friend bool operator==(const Profile&, const Profile&) = default;

  std::vector<std::pair<Stack, Sites>> stacks;  // in a merged profile, each once and in order
  DataAccess data;
  Schema schema = default_schema;
  bool compresses_names = true;
};

// The sites of one function, each with the index of its stack in Profile::stacks.
struct Record {
  std::vector<std::pair<size_t, const Block*>> allocations;
  std::vector<std::pair<size_t, const std::set<Guid>*>> calls;
};
std::map<Guid, Record> records_of(const Profile& profile);

// Says which site a file has at some place.
struct SitePlace {
  Guid function = 0;
  u32 stack = 0;  // in Profile::stacks
  bool is_call = false;
};

// A summary of the distinct stacks that allocate. It has no hot contexts, because LLVM counts none as hot
// unless it is told to.
struct Summary {
  u64 contexts = 0;
  u64 cold_contexts = 0;
  u64 largest_cold_size = 0;
  u64 largest_other_size = 0;
};
Summary summarise(std::span<const std::pair<Stack, Sites>> stacks);

// Returns `name` without the suffix that link-time optimisation or partial inlining added.
std::string_view canonical_name(std::string_view name);

}  // namespace profuse::memprof
