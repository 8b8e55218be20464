// The decode stage for everything that merges into an indexed LLVM profile: raw, indexed and text counts, and
// raw, indexed and YAML heap profiles.
#pragma once

#include <variant>

#include "formats/instr/entry_cache.h"
#include "formats/instr/record_list.h"
#include "stages/family.h"
#include "stages/instr/decode/raw.h"
#include "stages/instr/normalise/record_cache.h"
#include "stages/instr/partial.h"

namespace profuse::instr {

// An indexed or text profile. Its counts are in the RecordList that was given to the decoder.
struct ListedFile {
  std::string_view bytes;
  bool has_counts = false;
  memprof::Profile heap{};  // only an indexed profile has any
  std::vector<memprof::SitePlace> heap_sites{};
};

// The counts of a ListedFile, with their places in the sums. The lists are reused from file to file.
struct ListedCounts {
  RecordList list;
  KnownRecords known;
  std::vector<u32> placements;  // of each record
};

struct HeapDumps {
  std::vector<memprof::Dump> dumps;
  std::vector<memprof::ResolvedContext> contexts{};  // set by the normalise stage
};

struct HeapYaml {
  memprof::Profile heap;
};

using DecodedFile = std::variant<RawFile, ListedFile, HeapDumps, HeapYaml, Payload>;

Claim claim(std::string_view bytes);

DecodedFile decode(const InputFile& input, RawDecoder& raw, NamePool& names, const EntryCache& known,
                   RecordList& list, const Limits& limits, FileFacts& facts,
                   const RecordSink* sink = nullptr);

}  // namespace profuse::instr
