// The payload of a partial merge of instrumentation and heap profiles, in the terms of
// formats/partial/codec.h:
//
//   "\0instr"; the Provenance, and its unsure digests; how many records, each a name and the members of
//   Record, with every shape of a function apart; the heap profile's stacks and their Sites; its Extras;
//   in version 2, the least and the most of the front-end versions
//
// The members of each are listed in partial.cc.
#pragma once

#include "formats/common/writer.h"
#include "stages/instr/merge.h"
#include "stages/memprof/merge.h"

namespace profuse::instr {

struct Payload {
  Provenance provenance;
  std::vector<Record> records;
  memprof::Merged heap;
};

bool looks_like_payload(std::string_view bytes);

// Version 2 is written only for what version 1 cannot say, so that older releases read the rest.
u32 payload_version(const Provenance& inputs);

Pieces write_payload(const Merged& counts, const memprof::Merged& heap);

Payload read_payload(std::string_view bytes, NamePool& names);

}  // namespace profuse::instr
