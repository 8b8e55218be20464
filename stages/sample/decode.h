// The decode stage for sample profiles.
#pragma once

#include "formats/common/limits.h"
#include "formats/sample/binary.h"
#include "stages/common/file_facts.h"
#include "stages/family.h"

namespace profuse::sample {

Claim claim(std::string_view bytes);

void decode(std::string_view bytes, const Limits& limits, Records& records, FileFacts& facts,
            binary::Outline* outline = nullptr);

// Adds the properties on which a profile with these traits must agree with the other inputs.
void add_traits(u32 traits, FileFacts& facts);

}  // namespace profuse::sample
