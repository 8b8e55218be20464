// The normalise stage for BOLT's YAML. It runs once for each new function text, from the decoder that keeps
// them.
#pragma once

#include "formats/bolt/yaml.h"

namespace profuse::bolt {

// Makes a function independent of its file: the inline tree holds GUIDs, or is dropped if `table` is empty,
// and blocks, calls and successors are in order, with repeats added up.
void normalise(Function& function, const ProbeTable& table);

// Orders blocks and adds up those that agree in number, size and hash; likewise their calls and successors.
void combine_blocks(std::vector<Block>& blocks);

}  // namespace profuse::bolt
