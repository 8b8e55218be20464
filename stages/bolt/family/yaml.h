// BOLT's YAML profiles.
#pragma once

#include "stages/bolt/decode/yaml.h"
#include "stages/bolt/emit.h"
#include "stages/bolt/inspect.h"
#include "stages/bolt/merge/yaml.h"
#include "stages/family.h"

namespace profuse {

class BoltYamlFamily {
 public:
  struct Local {
    [[nodiscard]] size_t memory() const { return decoder.memory(); }
    void flush() {
      sums.flush(*shards);
      decoder = {};
    }

    bolt::YamlShards* shards;
    bolt::YamlDecoder decoder{};
    bolt::YamlSums sums{};
  };
  using File = bolt::YamlFile;
  using Merged = bolt::MergedYaml;

  static constexpr std::string_view name = family_name::bolt;

  explicit BoltYamlFamily(const FamilyContext& context) : options_(context.options), shards_(context.waits) {}

  static bool recognises(std::string_view bytes) { return bolt::looks_like_yaml(bytes); }

  Local make_local() { return {&shards_}; }

  File decode(Local& local, const InputFile& input, FileFacts& facts) {
    return local.decoder.decode(input.bytes, options_->limits, facts);
  }

  // The decoder keeps its functions normalised.
  static void normalise(Local& /*local*/, File& /*file*/, FileFacts& /*facts*/) {}

  static void accumulate(Local& local, const File& file, u64 weight, InputIndex input) {
    local.sums.add(file, weight, input);
  }

  Merged shard_merge(std::span<Local* const> locals) {
    return bolt::shard_merge(members_of(locals, &Local::sums), shards_);
  }

  Artefact emit(Merged merged, Diagnostics& diagnostics) const {
    return bolt::emit_yaml(std::move(merged), options_->bolt, diagnostics);
  }

  // Nothing is chosen at the end that could not be chosen again, so the profile itself serves as a partial
  // merge.
  static PartialPayload save(Merged merged, Diagnostics& diagnostics) {
    return {std::get<Pieces>(bolt::emit_yaml(std::move(merged), {}, diagnostics).content)};
  }

  Inspection inspect(const Merged& merged, Diagnostics& /*diagnostics*/) const {
    return bolt::inspect(merged, options_->inspect);
  }

 private:
  const MergeOptions* options_;
  bolt::YamlShards shards_;
};

}  // namespace profuse
