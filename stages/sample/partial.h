// The payload of a partial merge of sample profiles, encoded by formats/partial/codec.h:
//
//   magic       "\0sample"
//   extras      the inputs' encodings, and the other members of Extras
//   symbols     how many; for each a name, file and hash
//   functions   how many; for each its callers (a symbol's index and a location), head count, timestamp
//               and body
//   flat marks  in version 2 only: the indexes of the functions that are marked as flat
//
//   body        call site, symbol's index, checksum, attributes, total; how many counts, each a location,
//               kind, symbol's index unless it is a position, and sum; how many callees, and their bodies
//   sum         its value modulo 2^64, and whether it wrapped
#pragma once

#include "formats/common/limits.h"
#include "formats/common/writer.h"
#include "stages/sample/merge.h"
#include "stages/sample/symbol_pool.h"

namespace profuse::sample {

bool looks_like_payload(std::string_view bytes);

// Returns 2 only if version 1 cannot hold the content, so that older releases read all other payloads.
u32 payload_version(const Merged& merged);

Pieces write_payload(Merged merged);

// In the result, Extras::encodings maps each encoding to no_input.
Merged read_payload(std::string_view bytes, const Limits& limits, SymbolPool& pool);

}  // namespace profuse::sample
