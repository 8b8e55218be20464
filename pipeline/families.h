// The families that this build of profuse has.
#pragma once

#include "stages/family.h"

namespace profuse {

// The first is the family of an empty result when nothing suggests another.
Families all_families();

}  // namespace profuse
