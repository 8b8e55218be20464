// BOLT's YAML profiles.
#pragma once

#include "stages/bolt/decode/yaml.h"
#include "stages/bolt/emit.h"
#include "stages/bolt/inspect.h"
#include "stages/bolt/merge/yaml.h"
#include "stages/bolt/options.h"
#include "stages/bolt/revise.h"
#include "stages/common/first_file.h"
#include "stages/merge/merger.h"
#include "stages/merge/shared_total.h"

namespace profuse::bolt {

class YamlStages {
 public:
  struct Local {
    [[nodiscard]] size_t memory() const { return sums.memory(); }
    void flush() {
      stages->total_.add(std::exchange(sums, {}), [&](YamlSums& sum, YamlSums other) {
        sum.add(std::move(other));
        stages->flush_if_large(sum);
      });
    }

    YamlStages* stages;
    YamlSums sums{};
    YamlHeaders headers{};
  };
  using File = YamlFile;
  using Merged = MergedYaml;

  explicit YamlStages(const FamilyContext& context)
      : settings_(context.settings),
        options_(&context.settings->of<Options>()),
        decoder_(context.budgets.shared_cache / 2, context.waits),
        first_file_(context.waits),
        shards_(context.waits) {}

  Local make_local() { return {this}; }

  File decode(Local& /*local*/, const InputFile& input, FileFacts& facts) {
    return first_file_.decode([&] { return decoder_.decode(input.bytes, settings_->limits, facts); });
  }

  // The decoder has already normalised the functions that it caches.
  static void normalise(Local& /*local*/, File& /*file*/, FileFacts& /*facts*/) {}

  void accumulate(Local& local, const File& file, u64 weight, InputIndex input) {
    local.headers.add(file.header);
    local.headers.add(*file.probes, input);
    local.sums.add(file, weight, input);
    flush_if_large(local.sums);
  }

  static void tally(Local& /*local*/, const File& file, Tally& tally) { bolt::tally(file, tally); }

  Merged shard_merge(std::span<Local* const> locals) {
    decoder_.clear();
    total_.take().flush(shards_);
    return bolt::shard_merge(members_of(locals, &Local::headers), shards_);
  }

  static void revise(Merged& merged, const auto& visit) { bolt::revise(merged, visit); }
  static void renumber(Merged& merged, const CurrentBuild& build) { bolt::renumber(merged, build); }

  Artefact emit(Merged merged, Diagnostics& diagnostics) const {
    return emit_yaml(std::move(merged), options_->emit, diagnostics);
  }

  // The ordinary output serves as the partial merge, because a later merge can redo every choice made here.
  static PartialPayload save(Merged merged, Diagnostics& diagnostics) {
    return {emit_yaml(std::move(merged), {}, diagnostics).take_pieces()};
  }

  Inspection inspect(const Merged& merged, Diagnostics& /*diagnostics*/) const {
    return bolt::inspect(merged, settings_->inspect);
  }

 private:
  void flush_if_large(YamlSums& sums) {
    if (sums.memory() > decoder_.room()) sums.flush(shards_);
  }

  const FamilySettings* settings_;
  const Options* options_;
  YamlDecoder decoder_;
  FirstFile first_file_;
  SharedTotal<YamlSums> total_;
  YamlShards shards_;
};

}  // namespace profuse::bolt
