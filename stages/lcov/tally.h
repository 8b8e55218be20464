// The counts of one tracefile, for `blame`.
#pragma once

#include "stages/lcov/decode.h"

namespace profuse::lcov {

void tally(const DecodedFile& sections, Tally& tally);

}  // namespace profuse::lcov
