// The call tree of a sample profile, which GCC's and LLVM's encodings share.
//
// A function is a body: counts by location, and the bodies of the callees that were inlined into it, to any
// depth. The sample count at a location is called a position. A call's location also has counts by target.
#pragma once

#include <array>
#include <compare>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "formats/common/counts.h"
#include "formats/common/grouping.h"
#include "formats/common/name.h"
#include "formats/common/text_sort.h"

namespace profuse::sample {

// A pool owns the symbols and profile models point at them, so equal pointers mean equal symbols.
struct Symbol {
  [[nodiscard]] bool is_hashed() const { return hash != 0; }
  // The MD5 by which LLVM refers to it, whether or not the name is known.
  [[nodiscard]] u64 name_hash() const { return is_hashed() ? hash : md5_hash(name); }
  friend auto operator<=>(const Symbol&, const Symbol&) = default;

  std::string_view name{};
  std::string_view file{};  // empty for none
  u64 hash = 0;             // md5_hash of the name, if that is all that is known of it
};

// The line, counted from the function's first, in the high half, and the discriminator in the low half.
using Location = u64;
constexpr Location location_at(u32 line, u32 discriminator) { return u64{line} << 32U | discriminator; }
constexpr u32 line_of(Location location) { return static_cast<u32>(location >> 32U); }
constexpr u32 discriminator_of(Location location) { return static_cast<u32>(location); }

// A sum modulo 2^64 that knows whether it wrapped, so that wrapping or saturating can be chosen at the end.
struct Sum {
  void add(u64 count, u64 weight = 1) {
    u64 product = 0;
    if (__builtin_mul_overflow(count, weight, &product)) [[unlikely]]
      has_wrapped = true;
    if (__builtin_add_overflow(value, product, &value)) [[unlikely]]
      has_wrapped = true;
  }
  void add(Sum other, u64 weight = 1) {
    add(other.value, weight);
    has_wrapped |= other.has_wrapped;
  }
  void multiply(u64 factor) { has_wrapped |= __builtin_mul_overflow(value, factor, &value); }
  [[nodiscard]] u64 saturating() const { return has_wrapped ? saturated : value; }

  friend bool operator==(const Sum&, const Sum&) = default;

  u64 value = 0;
  bool has_wrapped = false;
};

// Flags that apply to a profile as a whole.
namespace trait {
inline constexpr u32 contexts = 1;        // a function has a profile for each chain of callers
inline constexpr u32 probes = 2;          // a line is a probe's number, and a body has a checksum
inline constexpr u32 flow_sensitive = 4;  // its discriminators are flow-sensitive
inline constexpr u32 preinlined = 8;
inline constexpr u32 unique_suffixes = 16;  // some name has ".__uniq.", which its hash does not show
inline constexpr u32 hashed_names = 32;     // some symbol may be hashed
}  // namespace trait

namespace attribute {
inline constexpr u32 should_be_inlined = 2;
inline constexpr u32 duplicated = 4;  // its samples are also in its function's own profile
}  // namespace attribute

// Partial merges store these numbers.
enum class Kind : u8 { position = 0, target = 1, vtable = 2, body = 3 };

// The samples at a location, or those of one target or vtable of the call there. Every target has a position.
struct Count {
  [[nodiscard]] auto key() const { return std::tuple(location, kind, symbol); }
  friend bool operator==(const Count&, const Count&) = default;

  Location location = 0;
  const Symbol* symbol = nullptr;  // null for a position
  [[no_unique_address]] Sum sum{};
  Kind kind = Kind::position;
};

struct Body {
  [[nodiscard]] auto key() const { return std::tuple(call_site, symbol, checksum); }
  friend bool operator==(const Body&, const Body&) = default;

  Location call_site = 0;  // in the caller; 0 for a function
  const Symbol* symbol = nullptr;
  u64 checksum = 0;  // of the probes; bodies that differ in it stay apart until the emit stage
  Sum total{};       // LLVM's files store it; for GCC's it is the positions and the callees' totals
  std::vector<Count> counts{};
  std::vector<Body> callees{};
  // How many items at the front of each list are in key order, with no key twice. Merging appends after them.
  u32 ordered_counts = 0;
  u32 ordered_callees = 0;
  u32 attributes = 0;
};

struct Caller {
  const Symbol* symbol = nullptr;
  Location call_site = 0;

  friend auto operator<=>(const Caller&, const Caller&) = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Caller& caller) {  // NOLINT(readability-identifier-naming)
    return Hash::combine(std::move(hash), caller.symbol, caller.call_site);
  }
};

struct Function : Body {
  // Returns the frame at `depth` of its context: the callers, outermost first, and then the function itself.
  [[nodiscard]] Caller frame(size_t depth) const {
    return depth < callers.size() ? callers[depth] : Caller{symbol};
  }
  friend bool operator==(const Function&, const Function&) = default;

  Sum head{};                     // how often it was entered
  u64 timestamp = 0;              // of its first execution; 0 is unknown
  std::vector<Caller> callers{};  // outermost first
  bool is_flat = false;  // marked as having no inlined callees, so that ThinLTO's second pass may skip it
};

// Compares contexts frame by frame, by symbol and then call site. A context comes before those that extend
// it.
inline bool is_before_by_context(const Function& a, const Function& b) {
  for (size_t depth = 0; depth <= std::min(a.callers.size(), b.callers.size()); ++depth) {
    const Caller x = a.frame(depth);
    const Caller y = b.frame(depth);
    if (x != y) return x.symbol != y.symbol ? *x.symbol < *y.symbol : x.call_site < y.call_site;
  }
  return std::pair(a.callers.size(), a.checksum) < std::pair(b.callers.size(), b.checksum);
}

inline TextOrder context_order(std::span<const Function> functions) {
  return {[functions](u32 i) { return functions[i].frame(0).symbol->name; },
          [functions](u32 a, u32 b) { return is_before_by_context(functions[a], functions[b]); }};
}

inline bool is_hotter(const Function& a, const Function& b) {
  return a.total.saturating() != b.total.saturating() ? a.total.saturating() > b.total.saturating()
                                                      : is_before_by_context(a, b);
}

constexpr u64 earliest(u64 a, u64 b) { return a == 0 || (b != 0 && b < a) ? b : a; }

// One of the 128 buckets of GCC's working set: the fewest counters (in tens) that make up that many 128ths of
// the total count, and the least count among them.
struct WorkingSetBucket {
  u32 counters = 0;
  u64 least = 0;

  friend bool operator==(const WorkingSetBucket&, const WorkingSetBucket&) = default;
};
using WorkingSet = std::array<WorkingSetBucket, 128>;

// The input of the writers. Everything is in the order in which it is written, with no key twice.
struct Profile {
  std::vector<Function> functions;
  u32 traits = 0;
  WorkingSet working_set{};
  std::set<std::string, std::less<>> symbol_list{};  // the profiled binary's symbols, sampled or not
};

// Calls visit(body) for `root` and then for each body below it. `visit` may change the body's list of
// callees.
template <class AnyBody, class Visit>
void for_each_body(AnyBody& root, const Visit& visit) {
  std::conditional_t<std::is_const_v<AnyBody>, const Body, Body>& body = root;
  visit(body);
  for (auto& callee : body.callees) for_each_body(callee, visit);
}

// Calls visit(pointer) for each mention of a symbol.
template <class AnyFunction, class Visit>
void for_each_symbol(AnyFunction& root, const Visit& visit) {
  for (auto& caller : root.callers) visit(caller.symbol);
  for_each_body(root, [&](auto& body) {
    visit(body.symbol);
    for (auto& count : body.counts) {
      if (count.symbol != nullptr) visit(count.symbol);
    }
  });
}

// The counts at one location.
struct Site {
  const Count* position = nullptr;  // null only if there are just vtables
  std::span<const Count> targets;
  std::span<const Count> vtables;
};

// Calls visit(site) for each location of an ordered body's own counts.
template <class Visit>
void for_each_site(const Body& body, const Visit& visit) {
  for_each_run(
      std::span(body.counts), [](const Count& a, const Count& b) { return a.location == b.location; },
      [&](std::span<const Count> run) {
        const size_t positions = run.front().kind == Kind::position ? 1 : 0;
        const size_t vtables = std::ranges::count(run, Kind::vtable, &Count::kind);
        visit(Site{positions > 0 ? run.data() : nullptr,
                   run.subspan(positions, run.size() - positions - vtables), run.last(vtables)});
      });
}

}  // namespace profuse::sample
