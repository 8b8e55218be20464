// The call tree of a sample profile, which GCC's and LLVM's encodings share.
//
// A function is a body: counts by location, and the bodies of the callees that were inlined into it, to any
// depth. A location is plain if it has only a position, and a call if it also has targets.
#pragma once

#include <array>
#include <compare>
#include <string_view>
#include <tuple>
#include <vector>

#include "formats/common/counts.h"
#include "formats/common/grouping.h"

namespace profuse::sample {

// Models point at symbols that a pool owns, so that equal pointers mean equal symbols.
struct Symbol {
  std::string_view name{};
  std::string_view file{};  // empty for none

  friend auto operator<=>(const Symbol&, const Symbol&) = default;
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
    if (__builtin_mul_overflow(count, weight, &product)) [[unlikely]] has_wrapped = true;
    if (__builtin_add_overflow(value, product, &value)) [[unlikely]] has_wrapped = true;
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

enum class Kind : u8 { position, target, body };

// The samples at a location, or those of one target of the call there. Every target has a position.
struct Count {
  [[nodiscard]] auto key() const { return std::tuple(location, kind, symbol); }
  friend bool operator==(const Count&, const Count&) = default;

  Location location = 0;
  const Symbol* symbol = nullptr;  // null for a position
  [[no_unique_address]] Sum sum{};
  Kind kind = Kind::position;
};

struct Body {
  [[nodiscard]] auto key() const { return std::tuple(call_site, symbol); }
  friend bool operator==(const Body&, const Body&) = default;

  Location call_site = 0;  // in the caller; 0 for a function
  const Symbol* symbol = nullptr;
  Sum total{};  // LLVM's files store it; for GCC's it is the positions and the callees' totals
  std::vector<Count> counts{};
  std::vector<Body> callees{};
  // How many at the front of each list are in key order, with no key twice. Merging appends the others.
  u32 ordered_counts = 0;
  u32 ordered_callees = 0;
};

struct Function : Body {
  friend bool operator==(const Function&, const Function&) = default;

  Sum head{};         // how often it was entered
  u64 timestamp = 0;  // of its first execution; 0 is unknown
};

constexpr u64 earliest(u64 a, u64 b) { return a == 0 || (b != 0 && b < a) ? b : a; }

// GCC's: the fewest counters, in tens, that make up each 128th of the total, and the least of them.
struct WorkingSetBucket {
  u32 counters = 0;
  u64 least = 0;

  friend bool operator==(const WorkingSetBucket&, const WorkingSetBucket&) = default;
};
using WorkingSet = std::array<WorkingSetBucket, 128>;

// What the writers take: functions, callees and targets are in the order of their symbols, with no key twice.
struct Profile {
  std::vector<Function> functions;
  WorkingSet working_set{};
};

// Calls visit(body) for `root` and then for each body below it. `visit` may change the body's list of callees.
template <class AnyBody, class Visit>
void for_each_body(AnyBody& root, const Visit& visit) {
  std::conditional_t<std::is_const_v<AnyBody>, const Body, Body>& body = root;
  visit(body);
  for (auto& callee : body.callees) for_each_body(callee, visit);
}

// Calls visit(pointer) for each mention of a symbol in the tree.
template <class AnyBody, class Visit>
void for_each_symbol(AnyBody& root, const Visit& visit) {
  for_each_body(root, [&](auto& body) {
    visit(body.symbol);
    for (auto& count : body.counts) {
      if (count.symbol != nullptr) visit(count.symbol);
    }
  });
}

// Calls visit(position, targets) for each of an ordered body's own positions.
template <class Visit>
void for_each_position(const Body& body, const Visit& visit) {
  for_each_run(
      std::span(body.counts), [](const Count& a, const Count& b) { return a.location == b.location; },
      [&](std::span<const Count> run) { visit(run.front(), run.subspan(1)); });
}

}  // namespace profuse::sample
