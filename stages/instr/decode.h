// The decode stage for everything that merges into an indexed LLVM profile: raw, indexed and text counts, and
// raw, indexed and YAML heap profiles.
#pragma once

#include "formats/instr/entry_cache.h"
#include "formats/instr/record_list.h"
#include "stages/instr/decode/raw.h"
#include "stages/instr/partial.h"

namespace profuse::instr {

// Only the parts that the file has are filled.
struct DecodedFile {
  std::string_view bytes;
  RawFile raw;
  bool is_listed = false;          // its counts are in the list that was given to the decoder
  std::optional<Payload> payload;  // its heap data is moved to the members below
  std::vector<memprof::Dump> dumps;
  memprof::Profile heap;
  memprof::Extras heap_extras;

  // Set by the normalise stage.
  std::span<const u32> placements;
  std::vector<memprof::ResolvedContext> heap_stacks;
};

bool looks_like_profile(std::string_view bytes);

DecodedFile decode(const InputFile& input, RawDecoder& raw, NamePool& names, const EntryCache& known,
                   RecordList& list, const Limits& limits, FileFacts& facts);

}  // namespace profuse::instr
