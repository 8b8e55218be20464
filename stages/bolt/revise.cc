#include "stages/bolt/revise.h"

#include "formats/common/text.h"
#include "stages/bolt/normalise.h"

namespace profuse::bolt {

void renumber(MergedYaml& merged, const CurrentBuild& build) {
  absl::flat_hash_map<u32, u32> new_numbers;
  for (Function& function : merged.functions) {
    const u32 number = build.number_of(fast_hash(function.name));
    u32& known = new_numbers.try_emplace(std::exchange(function.id, number), number).first->second;
    if (known != number) known = 0;  // two builds gave the old number to different functions
  }
  for (Function& function : merged.functions) {
    for (Block& block : function.blocks) {
      for (Call& call : block.calls) call.callee = new_numbers[call.callee];
    }
    combine_blocks(function.blocks);
  }
  if (!build.binary_ids.empty()) merged.headers.build_ids = {to_hex(*build.binary_ids.begin())};
}

}  // namespace profuse::bolt
