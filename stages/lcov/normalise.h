// The check that needs a whole tracefile. The decoder has already given every variant one meaning.
#pragma once

#include "stages/lcov/decode.h"

namespace profuse::lcov {

// Throws an Error if the file has two versions of one source file. A partial merge may, and is not checked.
void check_sources_agree(const DecodedFile& sections);

}  // namespace profuse::lcov
