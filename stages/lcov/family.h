// lcov tracefiles.
#pragma once

#include "stages/lcov/emit.h"
#include "stages/lcov/emit/conflicts.h"
#include "stages/lcov/inspect.h"
#include "stages/lcov/normalise.h"
#include "stages/lcov/partial.h"
#include "stages/lcov/tally.h"
#include "stages/merge/merger.h"

namespace profuse::lcov {

class Stages {
 public:
  struct Local {
    [[nodiscard]] size_t memory() const { return predictions.memory() + sums.memory(); }
    void flush() {
      predictions = {};
      sums.flush();
    }

    LocalSums sums;
    Predictions predictions{};
  };
  using File = DecodedFile;
  using Merged = lcov::Merged;

  explicit Stages(const FamilyContext& context)
      : settings_(context.settings),
        options_(&settings_->of<Options>()),
        decoder_(options_->naming, context),
        shards_(context.waits) {}

  Local make_local() { return {LocalSums(shards_)}; }

  File decode(Local& local, const InputFile& input, FileFacts& facts) {
    return decoder_.decode(input, local.predictions, facts);
  }

  static void normalise(Local& /*local*/, File& file, FileFacts& /*facts*/) { check_sources_agree(file); }

  static void accumulate(Local& local, File& file, u64 weight, InputIndex input) {
    local.sums.add(file, weight, input);
  }

  static void tally(Local& /*local*/, File& file, Tally& tally) { lcov::tally(file, tally); }

  Merged shard_merge(std::span<Local* const> locals) {
    decoder_.forget_layouts();
    return take_merged(shards_, members_of(locals, &Local::sums));
  }

  static void revise(Merged& merged, const auto& visit) { lcov::revise(merged, visit); }

  Artefact emit(Merged merged, Diagnostics& diagnostics) const {
    return lcov::emit(std::move(merged), *options_, diagnostics);
  }

  // The last merge decides what a clash means, but only this one knows the files that it came from.
  static PartialPayload save(Merged merged, Diagnostics& diagnostics) {
    report_clashes(merged, OnClash::warn, diagnostics);
    return {write_payload(std::move(merged))};
  }

  Inspection inspect(Merged merged, Diagnostics& diagnostics) const {
    return lcov::inspect(std::move(merged), *options_, settings_->inspect, diagnostics);
  }

 private:
  const FamilySettings* settings_;
  const Options* options_;
  Decoder decoder_;
  SectionShards shards_;
};

}  // namespace profuse::lcov
