// Sample profiles, in GCC's encodings and LLVM's.
#pragma once

#include "stages/merge/merger.h"
#include "stages/sample/decode.h"
#include "stages/sample/emit.h"
#include "stages/sample/inspect.h"
#include "stages/sample/normalise/discriminators.h"
#include "stages/sample/normalise/symbols.h"
#include "stages/sample/options.h"
#include "stages/sample/partial.h"
#include "stages/sample/revise.h"
#include "stages/sample/tally.h"

namespace profuse::sample {

class Stages {
 public:
  struct Local {
    [[nodiscard]] size_t memory() const { return sums.memory(); }
    void flush() {
      sums.flush();
      records = {};
      std::exchange(symbols, {});
    }

    Sums sums;
    // Of the file being processed.
    Records records{};
    std::vector<const Symbol*> symbols{};
  };
  struct File {
    bool is_partial = false;
    std::span<const Symbol* const> symbols{};
    sample::Merged trees{};  // if it has functions, they are merged instead of the records
  };
  using Merged = sample::Merged;

  explicit Stages(const FamilyContext& context)
      : settings_(context.settings),
        options_(&context.settings->of<Options>()),
        limits_(context.limits),
        renaming_(options_->path_prefixes, options_->remapping),
        pool_(std::make_shared<SymbolPool>(context.waits)),
        resolver_(*pool_, renaming_, context.waits),
        sums_(context.budgets, context.waits) {}

  Local make_local() { return {Sums(sums_)}; }

  File decode(Local& local, const InputFile& input, FileFacts& facts) {
    if (!is_payload(looks_like_payload(input.bytes), input)) {
      const bool is_described = input.is_alone && options_->contents != Contents::digests;
      sample::decode(input.bytes, limits_, local.records, facts, is_described ? &outline_ : nullptr);
      return {};
    }
    File file{.is_partial = true, .trees = read_payload(input.bytes, limits_, *pool_)};
    add_traits(file.trees.extras.traits, facts);
    return file;
  }

  void normalise(Local& local, File& file, FileFacts& /*facts*/) {
    if (file.is_partial) return;
    resolver_.resolve(local.records.symbols, local.symbols);
    file.symbols = local.symbols;
    if (options_->marks_flow_sensitive) local.records.traits |= trait::flow_sensitive;
    if (options_->scales_discriminators) file.trees = scaled(local.records, file.symbols);
  }

  static void accumulate(Local& local, File& file, u64 weight, InputIndex input) {
    if (!file.is_partial) local.sums.add_extras(local.records, weight, input);
    if (!file.is_partial && file.trees.functions.empty()) local.sums.add(local.records, file.symbols, weight);
    local.sums.add(std::move(file.trees), weight, input);
  }

  static void tally(Local& local, const File& file, Tally& tally) {
    if (!file.is_partial && file.trees.functions.empty()) sample::tally(local.records, file.symbols, tally);
    sample::tally(file.trees.functions, tally);
  }

  Merged shard_merge(std::span<Local* const> locals) {
    resolver_.clear();
    return sample::shard_merge(members_of(locals, &Local::sums), sums_);
  }

  static void revise(Merged& merged, const auto& visit) { sample::revise(merged, visit); }

  Artefact emit(Merged merged, Diagnostics& diagnostics) {
    return sample::emit(std::move(merged), options_->emit, *pool_, diagnostics);
  }

  static PartialPayload save(Merged merged, Diagnostics& /*diagnostics*/) {
    const u32 version = payload_version(merged);
    return {.bytes = write_payload(std::move(merged)), .version = version};
  }

  Inspection inspect(Merged merged, Diagnostics& diagnostics) {
    auto description = std::make_shared<const Description>(
        describe(std::move(merged), std::move(outline_), options_->emit, pool_, diagnostics));
    Inspection inspection;
    if (options_->contents != Contents::description)
      inspection = digest(description->profile, settings_->inspect);
    if (options_->contents != Contents::digests) inspection.description = std::move(description);
    return inspection;
  }

 private:
  const FamilySettings* settings_;
  const Options* options_;
  Limits limits_;
  Renaming renaming_;
  std::shared_ptr<SymbolPool> pool_;
  SymbolResolver resolver_;
  SharedSums sums_;
  binary::Outline outline_;  // of the only input, if it is to be described
};

}  // namespace profuse::sample
