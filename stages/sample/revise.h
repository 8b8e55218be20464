// The functions and counts of merged sample profiles, as ageing sees them.
#pragma once

#include "formats/common/name.h"
#include "stages/merge/current_build.h"
#include "stages/sample/merge.h"

namespace profuse::sample {

// A name and its MD5 are the same function.
inline FunctionId id_of(const Body& body) { return {body.symbol->name_hash(), body.checksum}; }

template <class Change>
void for_each_count(Function& function, const Change& change) {
  const auto change_sum = [&](Sum& sum) {
    if (!sum.has_wrapped) change(sum.value);
  };
  change_sum(function.head);
  for_each_body(function, [&](Body& body) {
    change_sum(body.total);
    for (Count& count : body.counts) change_sum(count.sum);
  });
}

// An inlined copy can be stale by its own checksum, but its counts are scaled with the function that it is
// in.
template <class Visit>
void revise(Merged& merged, const Visit& visit) {
  const auto drop_stale_callees = [&](Body& body) {
    const auto is_stale = [&](const Body& callee) {
      return callee.checksum != 0 && !visit(id_of(callee), [](const auto& /*change*/) {});
    };
    std::erase_if(body.callees, is_stale);
    body.ordered_callees = static_cast<u32>(body.callees.size());
  };
  std::erase_if(merged.functions, [&](Function& function) {
    if (!visit(id_of(function), [&](const auto& change) { for_each_count(function, change); })) return true;
    for_each_body(function, drop_stale_callees);
    return false;
  });
  visit(no_function, [&](const auto& change) {
    for (Extras::Bucket& bucket : merged.extras.buckets) change(bucket.least);
  });
}

}  // namespace profuse::sample
