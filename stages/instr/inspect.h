// Instrumentation and heap profiles as `show` and `diff` see them.
#pragma once

#include <map>
#include <set>
#include <string>

#include "stages/instr/family.h"
#include "stages/memprof/inspect.h"

namespace profuse::instr {

// The details of the input files that a listing shows but a merge discards.
struct AsStored {
  void add(AsStored other);

  std::map<InputIndex, std::vector<Record>> records;  // in each file's own order, as are their values
  std::set<std::string> targets;                      // the value targets that a text profile names
  memprof::DumpDetails dumps;
};

struct ShowRequest : InspectOptions {
  ShowOptions show;
};

// Returns the summary and the records as text, in llvm-profdata's layout.
std::string list_records(const AsStored& stored, const Provenance& inputs, const ShowRequest& options);

// The stages for inspection. They run the stages of a merge, and also keep each file's records as stored.
class Inspector {
 public:
  struct Local : Stages::Local {
    AsStored stored{};
  };
  using File = Stages::File;
  struct Merged : Stages::Merged {
    AsStored stored{};
  };

  // No blank entry is kept, so that the reader lists every record.
  explicit Inspector(const FamilyContext& context)
      : request_{context.settings->inspect, context.settings->of<Options>().show}, merging_(context, false) {}

  Local make_local() { return {merging_.make_local()}; }
  File decode(Local& local, const InputFile& input, FileFacts& facts) {
    return merging_.decode(local, input, facts);
  }
  static void normalise(Local& local, File& file, FileFacts& facts) { Stages::normalise(local, file, facts); }
  static void accumulate(Local& local, File& file, u64 weight, InputIndex input);
  static void tally(Local& local, const File& file, Tally& tally) { Stages::tally(local, file, tally); }
  Merged shard_merge(std::span<Local* const> locals);

  // Describes the heap data if that is asked for or is all there is, and otherwise the counters.
  Inspection inspect(Merged merged, Diagnostics& diagnostics) const;

 private:
  ShowRequest request_;
  Stages merging_;
};

}  // namespace profuse::instr
