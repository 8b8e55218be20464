// The normalise stage for BOLT's YAML. The decoder calls it once for each new function text, and caches the
// result.
#pragma once

#include "formats/bolt/yaml.h"

namespace profuse::bolt {

// Makes a function independent of its file: the inline tree holds GUIDs, or is dropped if `table` is empty,
// and blocks, calls and successors are in order, with repeats added up.
void normalise(Function& function, const ProbeTable& table);

// Sorts the blocks and adds up those that agree in id, size and hash. Then sorts and adds up each block's
// calls and successors.
void combine_blocks(std::vector<Block>& blocks);

}  // namespace profuse::bolt
