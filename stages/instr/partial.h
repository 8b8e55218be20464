// The payload of a partial merge of instrumentation and heap profiles, encoded by formats/partial/codec.h:
//
//   magic       "\0instr"
//   provenance  the Provenance, and its unsure digests
//   records     how many; for each a name and the members of Record. Each shape of a function has its own.
//   heap        the stacks and their Sites; the Extras
//   versions    in version 2 only: the least and the most of the front-end versions
//
// partial.cc lists the members of each struct.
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

// Returns 2 only if version 1 cannot hold the content, so that older releases read all other payloads.
u32 payload_version(const Provenance& inputs);

Pieces write_payload(const Merged& counts, const memprof::Merged& heap);

Payload read_payload(std::string_view bytes, NamePool& names);

}  // namespace profuse::instr
