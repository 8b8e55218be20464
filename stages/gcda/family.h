// The .gcda files of GCC and clang.
#pragma once

#include "stages/gcda/decode.h"
#include "stages/gcda/emit.h"
#include "stages/gcda/emit/conflicts.h"
#include "stages/gcda/inspect.h"
#include "stages/gcda/partial.h"
#include "stages/merge/merger.h"

namespace profuse::gcda {

class Stages {
 public:
  struct Local {
    [[nodiscard]] size_t memory() const { return sums.memory(); }
    void flush() {
      decoded = {};
      sums.flush();
    }

    LocalSums sums;
    std::vector<Sum> decoded{};
  };
  using File = std::span<Sum>;
  using Merged = gcda::Merged;

  explicit Stages(const FamilyContext& context)
      : context_(context), options_(&context.settings->of<Options>()), shards_(context.waits) {}

  Local make_local() { return {LocalSums(shards_)}; }

  File decode(Local& local, const InputFile& input, FileFacts& facts) const {
    gcda::decode(input, *options_, local.decoded, facts);
    return local.decoded;
  }

  static void normalise(Local& /*local*/, File& /*file*/, FileFacts& /*facts*/) {}

  static void accumulate(Local& local, File file, u64 weight, InputIndex input) {
    for (Sum& sum : file) {
      for (Source& source : sum.sources) source.input = source.input == no_input ? input : source.input;
      local.sums.add(sum, weight);
    }
  }

  static void tally(Local& /*local*/, File file, Tally& tally) {
    for (const Sum& sum : file) gcda::tally(sum, tally);
  }

  Merged shard_merge(std::span<Local* const> /*locals*/) { return take_merged(shards_); }

  static void revise(Merged& merged, const auto& visit) { gcda::revise(merged, visit); }
  static void renumber(Merged& merged, const CurrentBuild& build) { take_stamps(merged, build); }
  static void note_rounding(Merged& merged) {
    for (Sum& sum : merged) sum.is_rounded = true;
  }

  Artefact emit(Merged merged, Diagnostics& diagnostics) const {
    return gcda::emit(std::move(merged), *options_, context_.may_outvote, diagnostics);
  }

  // The last merge decides what a conflict means, but only this one knows the files that it came from.
  PartialPayload save(Merged merged, Diagnostics& diagnostics) const {
    if (context_.is_stored) report_conflicts(merged, Severity::warning, diagnostics);
    return {write_payload(std::move(merged), context_.is_stored)};
  }

  Inspection inspect(Merged merged, Diagnostics& diagnostics) const {
    return gcda::inspect(std::move(merged), context_.settings->inspect, diagnostics);
  }

 private:
  FamilyContext context_;
  const Options* options_;
  Shards<SumTable> shards_;
};

}  // namespace profuse::gcda
