// The functions and counts of merged BOLT profiles, as ageing sees them.
#pragma once

#include "stages/bolt/merge/fdata.h"
#include "stages/bolt/merge/yaml.h"
#include "stages/merge/current_build.h"

namespace profuse::bolt {

// A line belongs to the function in which it starts. fdata has no checksums, so no line is ever stale.
template <class Visit>
void revise(MergedFdata& merged, const Visit& visit) {
  for (std::vector<FdataRecord>& part : merged.parts) {
    for (FdataRecord& line : part) {
      visit(FunctionId{line.from.name->hash}, [&](const auto& change) {
        change(line.counts.count);
        change(line.counts.mispredicted);
      });
    }
  }
}

template <class Visit>
void revise(MergedYaml& merged, const Visit& visit) {
  std::erase_if(merged.functions, [&](Function& function) {
    const FunctionId id{.name = fast_hash(function.name),
                        .version = absl::HashOf(function.hash, function.block_count),
                        .absence = Absence::unusable,
                        .number = function.id};
    return !visit(id, [&](const auto& change) { for_each_count(function, change); });
  });
}

// Gives functions and the targets of calls the numbers that the current build has for them. A target that
// cannot be told becomes 0, which llvm-bolt takes as unknown.
void renumber(MergedYaml& merged, const CurrentBuild& build);

}  // namespace profuse::bolt
