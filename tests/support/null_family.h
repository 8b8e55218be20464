// Stages that do nothing, for a test of the graph to derive from.
#pragma once

#include "stages/merge/merger.h"

namespace profuse::testing {

struct NullStages {
  struct Local {
    static size_t memory() { return 0; }
    static void flush() {}
  };
  using File = int;
  using Merged = int;

  explicit NullStages(const FamilyContext& /*context*/) {}
  static Local make_local() { return {}; }
  static File decode(Local& /*local*/, const InputFile& /*input*/, FileFacts& facts) {
    facts.has_records = true;
    return 0;
  }
  static void normalise(Local& /*local*/, File& /*file*/, FileFacts& /*facts*/) {}
  static void accumulate(Local& /*local*/, File& /*file*/, u64 /*weight*/, InputIndex /*input*/) {}
  static void tally(Local& /*local*/, File& /*file*/, Tally& /*tally*/) {}
  static Merged shard_merge(std::span<Local* const> /*locals*/) { return 0; }
  static void revise(Merged& /*merged*/, const auto& /*visit*/) {}
  static Artefact emit(Merged /*merged*/, Diagnostics& /*diagnostics*/) { return {}; }
  static PartialPayload save(Merged /*merged*/, Diagnostics& /*diagnostics*/) { return {}; }
  static Inspection inspect(Merged /*merged*/, Diagnostics& /*diagnostics*/) { return {}; }
};

template <class Stages>
Family family_for_any_file() {
  return {"test", "", {form_of<Stages>([](std::string_view) { return Claim{Evidence::magic}; })}};
}

}  // namespace profuse::testing
