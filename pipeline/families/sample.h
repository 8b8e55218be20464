// Sample profiles.
#pragma once

#include "formats/sample/gcov.h"
#include "pipeline/family.h"
#include "stages/emit/sample.h"
#include "stages/merge/sample_tree.h"
#include "stages/normalise/discriminators.h"
#include "stages/normalise/sample_symbols.h"

namespace profuse {

class SampleFamily {
 public:
  struct Local : sample::Sums {
    sample::SymbolResolver resolver;
    sample::Records records;  // of the file in hand
  };
  struct File {
    std::span<const sample::Symbol* const> symbols{};
    std::vector<sample::Function> scaled{};  // if there are any, they stand in for the records
    u64 scaled_locations = 0;
  };
  using Merged = sample::Merged;

  static constexpr std::string_view name = family_name::sample;

  explicit SampleFamily(const FamilyContext& context) : options_(context.options), budgets_(context.budgets) {}

  static bool recognises(std::string_view bytes) { return sample::gcov::looks_like(bytes); }

  Local make_local() { return {{}, {pool_, options_->sample_renaming}, {}}; }

  File decode(Local& local, std::string_view bytes, FileFacts& facts) const {
    sample::gcov::read(bytes, options_->limits, local.records);
    facts.format = name_of(local.records.encoding);
    facts.has_records = !local.records.records.empty();
    facts.warnings = std::move(local.records.warnings);
    return {};
  }

  void normalise(Local& local, File& file, FileFacts& /*facts*/) const {
    file.symbols = local.resolver.resolve(local.records.symbols);
    if (!options_->scale_discriminators) return;
    sample::FunctionSums alone;
    alone.add(local.records, file.symbols, 1);
    file.scaled = alone.take();
    for (sample::Function& function : file.scaled) {
      combine(function);
      file.scaled_locations += scale(function);
    }
  }

  void accumulate(Local& local, File& file, u64 weight, InputIndex input) {
    local.extras.add(local.records, weight, input);
    local.extras.scaled_locations += file.scaled_locations;
    if (file.scaled.empty()) local.functions.add(local.records, file.symbols, weight);
    for (sample::Function& function : file.scaled) local.functions.add(std::move(function), weight);
    if (local.functions.memory() + local.resolver.memory() > budgets_.local_sums) {
      local.functions.flush(shards_);
      local.resolver.forget();
    }
  }

  Merged shard_merge(std::span<Local* const> locals) {
    return sample::shard_merge(std::vector<sample::Sums*>(locals.begin(), locals.end()), shards_);
  }

  Emitted emit(Merged merged, Findings& findings) {
    return sample::emit(std::move(merged), options_->sample, pool_, findings);
  }

 private:
  const MergeOptions* options_;
  Budgets budgets_;
  sample::SymbolPool pool_;
  sample::FunctionShards shards_;
};

}  // namespace profuse
