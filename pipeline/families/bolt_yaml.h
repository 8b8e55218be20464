// BOLT's YAML profiles.
#pragma once

#include "pipeline/family.h"
#include "stages/bolt/decode/yaml.h"
#include "stages/bolt/emit.h"
#include "stages/bolt/inspect.h"
#include "stages/bolt/merge/yaml.h"

namespace profuse {

class BoltYamlFamily {
 public:
  struct Local : bolt::YamlSums {
    bolt::YamlDecoder decoder;
  };
  using File = bolt::YamlFile;
  using Merged = bolt::MergedYaml;

  static constexpr std::string_view name = family_name::bolt;

  explicit BoltYamlFamily(const FamilyContext& context)
      : options_(context.options), budgets_(context.budgets), shards_(context.waits) {}

  static bool recognises(std::string_view bytes) { return bolt::looks_like_yaml(bytes); }

  static Local make_local() { return {}; }

  File decode(Local& local, const InputFile& input, FileFacts& facts) {
    if (local.decoder.memory() > budgets_.local_sums) {
      local.flush(shards_);
      local.decoder = {};
    }
    return local.decoder.decode(input.bytes, options_->limits, facts);
  }

  // The decoder keeps its functions normalised.
  static void normalise(Local& /*local*/, File& /*file*/, FileFacts& /*facts*/) {}

  static void accumulate(Local& local, const File& file, u64 weight, InputIndex input) {
    local.add(file, weight, input);
  }

  Merged shard_merge(std::span<Local* const> locals) {
    return bolt::shard_merge(std::vector<bolt::YamlSums*>(locals.begin(), locals.end()), shards_);
  }

  Artefact emit(Merged merged, Diagnostics& diagnostics) const {
    return bolt::emit_yaml(std::move(merged), options_->bolt, diagnostics);
  }

  // Nothing is chosen at the end that could not be chosen again, so the profile itself serves as a partial
  // merge.
  static Artefact save(Merged merged, Diagnostics& diagnostics) {
    return bolt::emit_yaml(std::move(merged), {}, diagnostics);
  }

  Inspection inspect(const Merged& merged, Diagnostics& /*diagnostics*/) const {
    return bolt::inspect(merged, options_->inspect);
  }

 private:
  const MergeOptions* options_;
  Budgets budgets_;
  bolt::YamlShards shards_;
};

}  // namespace profuse
