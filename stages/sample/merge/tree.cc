#include "stages/sample/merge/tree.h"

#include <iterator>

#include "formats/common/grouping.h"

namespace profuse::sample {
namespace {

void apply(Rule rule, Sum& sum, const Sum& other) {
  if (rule == Rule::add) {
    sum.add(other);
  } else if (std::tie(other.has_wrapped, other.value) > std::tie(sum.has_wrapped, sum.value)) {
    sum = other;
  }
}

void absorb_body(Body& sum, Body& other, Rule rule) {
  apply(rule, sum.total, other.total);
  sum.attributes |= other.attributes;
  sum.counts.insert(sum.counts.end(), other.counts.begin(), other.counts.end());
  std::ranges::move(other.callees, std::back_inserter(sum.callees));
  other = {};
  tidy(sum, rule);
}

void combine_counts(Body& body, Rule rule) {
  sort_and_combine(
      body.counts, [](const Count& count) { return count.key(); },
      [rule](Count& sum, const Count& other) { apply(rule, sum.sum, other.sum); });
  body.ordered_counts = static_cast<u32>(body.counts.size());
}

void combine_callees(Body& body, Rule rule) {
  sort_and_combine(
      body.callees, [](const Body& callee) { return callee.key(); },
      [rule](Body& sum, Body& other) { absorb_body(sum, other, rule); });
  body.ordered_callees = static_cast<u32>(body.callees.size());
}

// A list is sorted only once it has grown by a sixteenth, so that many small additions to a long list do not
// take quadratic time.
bool is_worth_ordering(size_t size, size_t ordered) { return size > ordered + ordered / 16; }

}  // namespace

void tidy(Body& body, Rule rule) {
  if (is_worth_ordering(body.counts.size(), body.ordered_counts)) combine_counts(body, rule);
  if (is_worth_ordering(body.callees.size(), body.ordered_callees)) combine_callees(body, rule);
}

void combine(Body& root, Rule rule) {
  for_each_body(root, [rule](Body& body) {
    combine_counts(body, rule);
    combine_callees(body, rule);
  });
}

void absorb(Function& sum, Function&& other) {
  Function taken = std::move(other);
  sum.head.add(taken.head);
  sum.is_flat |= taken.is_flat;
  sum.timestamp = earliest(sum.timestamp, taken.timestamp);
  absorb_body(sum, taken, Rule::add);
}

void multiply(Body& root, u64 factor) {
  if (factor == 1) return;
  for_each_body(root, [factor](Body& body) {
    body.total.multiply(factor);
    for (Count& count : body.counts) count.sum.multiply(factor);
  });
}

}  // namespace profuse::sample
