// LLVM's text form of a sample profile. Depth is the number of leading spaces, a location is LINE or
// LINE.DISCRIMINATOR, and # starts a comment line.
//
//   NAME:TOTAL:HEAD                            a function
//   [CALLER:LOCATION @ ... @ NAME]:TOTAL:HEAD  a function in one context, outermost caller first
//    LOCATION: COUNT [TARGET:COUNT]...         a position
//    LOCATION: vtables [NAME:COUNT]...
//    LOCATION: NAME:TOTAL                      an inlined callee, whose own lines follow one space deeper
//    !CFGChecksum: N                           marks the profile as probe-based
//    !Attributes: N
//    !Flat                                     marks a function that has no inlined callees
//
// Names may hold spaces and colons: a target ends at the first colon that a whole number follows. A name that
// is known only by its hash is that number.
#pragma once

#include "formats/common/for_each.h"
#include "formats/common/limits.h"
#include "formats/common/writer.h"
#include "formats/sample/records.h"

namespace profuse::sample::text {

bool looks_like(std::string_view bytes);

void read(std::string_view bytes, const Limits& limits, Records& out);

Pieces write(const Profile& profile, ForEach for_each);
void write_function(std::string& out, const Function& function, u32 traits);

void write_location(std::string& out, Location location);
std::string spell(const Symbol& symbol);
// Returns the function's name, preceded by its callers if it has any.
std::string spell_context(const Function& function);

}  // namespace profuse::sample::text
