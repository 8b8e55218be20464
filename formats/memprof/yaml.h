// The YAML form of a heap profile, which `llvm-profdata show --memory` prints.
//
//   HeapProfileRecords:   GUID, AllocSites, CallSites
//     AllocSites:         Callstack (frames), MemInfoBlock (any of the fields of block.h)
//     CallSites:          Frames, CalleeGuids
//     a frame:            Function, LineOffset, Column, IsInlineFrame
//   DataAccessProfiles:   SampledRecords, KnownColdSymbols, KnownColdStrHashes
//     SampledRecords:     Symbol or Hash, AccessCount, Locations (FileName, Line)
//
// A GUID is in hexadecimal, or is given by the function's name.
#pragma once

#include <span>

#include "formats/memprof/profile.h"

namespace profuse::memprof {

bool looks_like_yaml(std::string_view bytes);

struct YamlProfile {
  Profile profile;  // its schema has the fields that were given
  bool has_end_marker = false;
};

YamlProfile read_yaml(std::string_view bytes);

// `records` are those of records_of, in any order.
std::string write_yaml(const Profile& profile, std::span<const std::pair<Guid, Record>> records);
// Appends one item of AllocSites.
void write_allocation(std::string& out, const Stack& stack, const Block& block, const Schema& schema);

}  // namespace profuse::memprof
