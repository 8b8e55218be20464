// BOLT's YAML profiles.
#pragma once

#include "stages/bolt/decode/yaml.h"
#include "stages/bolt/emit.h"
#include "stages/bolt/inspect.h"
#include "stages/bolt/merge/yaml.h"
#include "stages/bolt/options.h"
#include "stages/bolt/revise.h"
#include "stages/merge/merger.h"

namespace profuse::bolt {

class YamlStages {
 public:
  struct Local {
    [[nodiscard]] size_t memory() const { return decoder.memory(); }
    void flush() {
      sums.flush(*shards);
      decoder = {};
    }

    YamlShards* shards;
    YamlDecoder decoder{};
    YamlSums sums{};
  };
  using File = YamlFile;
  using Merged = MergedYaml;

  explicit YamlStages(const FamilyContext& context)
      : settings_(context.settings), options_(&context.settings->of<Options>()), shards_(context.waits) {}

  Local make_local() { return {&shards_}; }

  File decode(Local& local, const InputFile& input, FileFacts& facts) {
    return local.decoder.decode(input.bytes, settings_->limits, facts);
  }

  // The decoder has already normalised the functions that it caches.
  static void normalise(Local& /*local*/, File& /*file*/, FileFacts& /*facts*/) {}

  static void accumulate(Local& local, const File& file, u64 weight, InputIndex input) {
    local.sums.add(file, weight, input);
  }

  static void tally(Local& /*local*/, const File& file, Tally& tally) { bolt::tally(file, tally); }

  Merged shard_merge(std::span<Local* const> locals) {
    return bolt::shard_merge(members_of(locals, &Local::sums), shards_);
  }

  static void revise(Merged& merged, const auto& visit) { bolt::revise(merged, visit); }
  static void renumber(Merged& merged, const CurrentBuild& build) { bolt::renumber(merged, build); }

  Artefact emit(Merged merged, Diagnostics& diagnostics) const {
    return emit_yaml(std::move(merged), options_->emit, diagnostics);
  }

  // The ordinary output serves as the partial merge, because a later merge can redo every choice made here.
  static PartialPayload save(Merged merged, Diagnostics& diagnostics) {
    return {std::get<Pieces>(emit_yaml(std::move(merged), {}, diagnostics).content)};
  }

  Inspection inspect(const Merged& merged, Diagnostics& /*diagnostics*/) const {
    return bolt::inspect(merged, settings_->inspect);
  }

 private:
  const FamilySettings* settings_;
  const Options* options_;
  YamlShards shards_;
};

}  // namespace profuse::bolt
