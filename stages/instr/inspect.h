// Instrumentation and heap profiles as `show` and `diff` see them.
#pragma once

#include <map>

#include "stages/common/diagnostics.h"
#include "stages/inspect/inspection.h"
#include "stages/instr/decode.h"
#include "stages/instr/merge.h"

namespace profuse::instr {

// What a listing has, and a merge forgets.
struct AsStored {
  void add(const DecodedFile& file, const RecordList& list, std::span<const Placement> known,
           InputIndex input);
  void add(AsStored other);

  std::map<InputIndex, std::vector<Record>> records;  // in each file's own order, as are their values
  std::map<InputIndex, std::vector<memprof::Segment>> segments;  // of raw heap dumps, each build id once
  std::set<std::string> build_ids;                               // which the segments point into
  std::set<std::string> targets;                                 // that a text profile names
  u64 raw_heap_version = 0;
};

// The summary and the records, in llvm-profdata's layout.
std::string list_records(const AsStored& stored, const Provenance& inputs, const InspectOptions& options);

// A raw heap profile with its segments and names, in llvm-profdata's layout.
std::string list_raw_heap(const AsStored& stored, const memprof::Profile& heap,
                          const std::map<memprof::Guid, std::string>& names);

// Notes what `show` leaves out of a file.
void note_other_parts(const Inspection& inspection, Diagnostics& diagnostics);

// Of the heap data if that is asked for or is all there is, and otherwise of the counters.
Inspection inspect(const AsStored& stored, const Provenance& inputs, memprof::Merged heap,
                   const InspectOptions& options);

}  // namespace profuse::instr
