// Instrumentation and heap profiles as `show` and `diff` see them.
#pragma once

#include <map>

#include "stages/instr/family.h"
#include "stages/instr/inspect/description.h"
#include "stages/memprof/inspect.h"

namespace profuse::instr {

// The stages for inspection. They read files as a merge does, but keep the counters as they are stored. Only
// heap data is merged.
class Inspector {
 public:
  struct Local : Stages::Local {
    std::map<InputIndex, Description> files{};
    memprof::FileDetails heap_files{};
  };
  struct File {
    Stages::File decoded;
    std::function<std::shared_ptr<const void>()> keep;
    std::vector<RecordBatch> batches{};  // of an indexed profile
  };
  struct Merged {
    Description counts;
    memprof::Merged heap;
    memprof::FileDetails heap_files;
  };

  // No blank entry is kept, so that the reader lists every record.
  explicit Inspector(const FamilyContext& context)
      : options_(&context.settings->inspect),
        show_(&context.settings->of<Options>().show),
        merging_(context, false) {}

  Local make_local() { return {merging_.make_local()}; }
  File decode(Local& local, const InputFile& input, FileFacts& facts);
  static void normalise(Local& local, File& file, FileFacts& facts) {
    Stages::normalise(local, file.decoded, facts);
  }
  static void accumulate(Local& local, File& file, u64 weight, InputIndex input);
  static void tally(Local& local, const File& file, Tally& tally) {
    Stages::tally(local, file.decoded, tally);
  }
  Merged shard_merge(std::span<Local* const> locals);

  // Describes the heap data if that is asked for or is all there is, and otherwise the counters.
  Inspection inspect(Merged merged, Diagnostics& diagnostics) const;

 private:
  const InspectOptions* options_;
  const ShowOptions* show_;
  Stages merging_;
};

}  // namespace profuse::instr
