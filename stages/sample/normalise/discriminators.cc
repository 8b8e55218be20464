#include "stages/sample/normalise/discriminators.h"

#include <algorithm>

#include "stages/sample/emit/edits.h"
#include "stages/sample/merge/tree.h"

namespace profuse::sample {
namespace {

constexpr Location above_base = 0xffffff00;
constexpr Location multiplicity_bits = 0x7f00;
constexpr Location unused_bits = 0xfc000000;

u64 multiplicity_of(Location location) { return std::max<u64>((location & multiplicity_bits) >> 8U, 1); }

u64 count_unfolded(const Body& root) {
  u64 found = 0;
  for_each_body(root, [&](const Body& body) {
    found += (body.call_site & above_base) != 0 ? 1 : 0;
    found += std::ranges::count_if(body.counts, [](const Count& count) {
      return count.kind == Kind::position && (count.location & above_base) != 0;
    });
  });
  return found;
}

void clear_bits(Body& root, Location bits, Rule rule) {
  for_each_body(root, [bits](Body& body) {
    body.call_site &= ~bits;
    for (Count& count : body.counts) count.location &= ~bits;
    body.ordered_counts = body.ordered_callees = 0;
  });
  combine(root, rule);
}

Sum sum_of_parts(const Body& body) {
  Sum sum;
  for (const Count& count : body.counts) {
    if (count.kind == Kind::position) sum.add(count.sum);
  }
  for (const Body& callee : body.callees) sum.add(callee.total);
  return sum;
}

// Subtracts a body's positions and callees from its total, at every depth. For GCC's profiles that leaves 0.
void take_parts_from_totals(Body& root) {
  for_each_body(root, [](Body& body) {
    const u64 total = body.total.saturating();
    body.total = {total - std::min(total, sum_of_parts(body).saturating())};
  });
}

void add_parts_to_totals(Body& body) {
  for (Body& callee : body.callees) add_parts_to_totals(callee);
  body.total.add(sum_of_parts(body));
}

}  // namespace

u64 fold(Body& root) {
  const u64 moved = count_unfolded(root);
  if (moved > 0) clear_bits(root, above_base, Rule::add);
  return moved;
}

u64 fold(std::vector<Caller>& callers) {
  u64 moved = 0;
  for (Caller& caller : callers)
    moved += (std::exchange(caller.call_site, caller.call_site & ~above_base) & above_base) != 0 ? 1 : 0;
  return moved;
}

u64 scale(Body& root) {
  const u64 moved = count_unfolded(root);
  if (moved == 0) return 0;
  take_parts_from_totals(root);
  for_each_body(root, [](Body& body) {
    for (Count& count : body.counts) count.sum.multiply(multiplicity_of(count.location));
    for (Body& callee : body.callees) multiply(callee, multiplicity_of(callee.call_site));
  });
  clear_bits(root, multiplicity_bits | unused_bits, Rule::largest);
  clear_bits(root, above_base, Rule::add);
  add_parts_to_totals(root);
  return moved;
}

void keep_discriminator_bits(Profile& profile, unsigned bits) {
  const Location dropped = discriminator_of(saturated << bits);
  if ((profile.traits & trait::flow_sensitive) == 0 || dropped == 0) return;
  edit_each(profile, [&](Function& function) { return clear_bits(function, dropped, Rule::add), 0; });
}

Merged scaled(const Records& records, std::span<const Symbol* const> symbols) {
  FunctionSums alone;
  alone.add(records, symbols, 1);
  Merged trees{alone.take(), {}};
  for (Function& function : trees.functions) {
    combine(function);
    trees.extras.scaled_locations += scale(function) + fold(function.callers);
  }
  return trees;
}

}  // namespace profuse::sample
