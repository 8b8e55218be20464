// The payload of a partial merge of sample profiles, in the terms of formats/partial/codec.h:
//
//   "\0sample"; the inputs' encodings, and the other members of Extras; the symbols, each a name, file and
//   hash; how many functions, each its callers (a symbol's index and a location), head count, timestamp and
//   body; in version 2, the indexes of the functions that are marked as flat
//
//   body   call site, symbol's index, checksum, attributes, total; how many counts, each a location, kind,
//   symbol's
//          index unless it is a position, and sum; how many callees, and their bodies
//   sum    its value modulo 2^64, and whether it wrapped
#pragma once

#include "formats/common/limits.h"
#include "formats/common/writer.h"
#include "stages/sample/merge.h"
#include "stages/sample/symbol_pool.h"

namespace profuse::sample {

bool looks_like_payload(std::string_view bytes);

// Version 2 is written only for what version 1 cannot say, so that older releases read the rest.
u32 payload_version(const Merged& merged);

Pieces write_payload(Merged merged);

// The inputs' encodings have no input.
Merged read_payload(std::string_view bytes, const Limits& limits, SymbolPool& pool);

}  // namespace profuse::sample
