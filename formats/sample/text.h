// LLVM's text form of a sample profile. Depth is the number of leading spaces, and a location is LINE or
// LINE.DISCRIMINATOR.
//
//   NAME:TOTAL:HEAD                      a function
//    LOCATION: COUNT [TARGET:COUNT]...   a position
//    LOCATION: NAME:TOTAL                an inlined callee, whose own lines follow one space deeper
#pragma once

#include "formats/common/for_each.h"
#include "formats/common/writer.h"
#include "formats/sample/profile.h"

namespace profuse::sample::text {

Pieces write(const Profile& profile, ForEach for_each);

}  // namespace profuse::sample::text
