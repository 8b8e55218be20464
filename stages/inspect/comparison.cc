#include "stages/inspect/comparison.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "stages/inspect/shares.h"

namespace profuse {
namespace {

u128 in_common(const FunctionDigest& before, const FunctionDigest& after, const Shares& shares) {
  u128 common = 0;
  for (const auto& [key, count] : before.counts) {
    const auto other = std::ranges::lower_bound(after.counts, std::pair(key, u64{0}));
    if (other != after.counts.end() && other->first == key)
      add_share(common, shares.in_common(count, other->second));
  }
  return common;
}

// Returns the old counts of the versions that the function no longer has, or nothing if it still has them
// all.
std::optional<u64> stale_counts(const FunctionDigest& before, const FunctionDigest& after) {
  std::optional<u64> stale;
  for (const auto& [version, total] : before.versions) {
    if (!after.versions.empty() &&
        !std::ranges::binary_search(after.versions, version, {}, &std::pair<u64, u64>::first))
      stale = saturating_add(stale.value_or(0), total);
  }
  return stale;
}

}  // namespace

u64 total_of(const Inspection& inspection) {
  u64 total = 0;
  for (const FunctionDigest& function : inspection.functions) add_to(total, function.total);
  return total;
}

Comparison compare(const Inspection& before, const Inspection& after) {
  Comparison result;
  result.old_total = total_of(before);
  result.new_total = total_of(after);
  const Shares shares(result.old_total, result.new_total);
  const FunctionDigest absent;
  std::map<std::string_view, std::pair<const FunctionDigest*, const FunctionDigest*>> pairs;
  for (const FunctionDigest& function : before.functions) pairs[function.name] = {&function, &absent};
  for (const FunctionDigest& function : after.functions)
    pairs.try_emplace(function.name, &absent, &absent).first->second.second = &function;

  u128 common = 0;
  u64 stale = 0;
  for (const auto& [name, pair] : pairs) {
    const auto [was, is] = pair;
    add_share(common, in_common(*was, *is, shares));
    const Change change{name, was->total, is->total, shares.change(was->total, is->total)};
    if (change.share_change > 0) (was->total == 0 ? result.appeared : result.gained).push_back(change);
    if (change.share_change < 0) (is->total == 0 ? result.vanished : result.lost).push_back(change);
    if (const std::optional<u64> counts = stale_counts(*was, *is)) {
      result.changed.push_back(change);
      add_to(stale, *counts);
    }
  }
  result.overlap = shares.as_fraction(common);
  result.stale = shares.as_fraction(shares.of_old(stale));
  for (std::vector<Change>* changes :
       {&result.gained, &result.lost, &result.appeared, &result.vanished, &result.changed}) {
    std::ranges::sort(*changes, {}, [](const Change& change) {
      return std::pair(-std::abs(change.share_change), change.name);
    });
  }
  return result;
}

std::vector<Comparison> compare_other_parts(const Inspection& before, const Inspection& after) {
  std::set<Part> parts;
  for (const Inspection* file : {&before, &after}) {
    for (const Inspection& other : file->others) parts.insert(other.part);
  }
  std::vector<Comparison> results;
  for (const Part& part : parts) {
    results.push_back(compare(before.find(part), after.find(part)));
    results.back().part = part;
  }
  return results;
}

}  // namespace profuse
