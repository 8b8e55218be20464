// LLVM instrumentation profiles.
#pragma once

#include "formats/instr/indexed.h"
#include "pipeline/family.h"
#include "stages/decode/instr_raw.h"
#include "stages/emit/instr.h"
#include "stages/merge/instr_sums.h"
#include "stages/normalise/instr.h"

namespace profuse {

class InstrFamily {
 public:
  using Local = instr::LocalSums;
  using File = instr::RawFile;
  using Merged = instr::Merged;

  static constexpr std::string_view name = family_name::instr;

  explicit InstrFamily(const FamilyContext& context)
      : options_(context.options), decoder_(names_, *options_->kernels, options_->budgets.shared_cache) {}

  static bool recognises(std::string_view bytes) { return instr::looks_like_raw(bytes); }

  Local make_local() { return {shards_, *options_->kernels, options_->budgets.local_sums}; }

  File decode(Local& /*local*/, std::string_view bytes, FileFacts& facts) {
    return decoder_.decode(bytes, facts);
  }

  static void normalise(File& file) { instr::normalise(file); }

  static void accumulate(Local& local, const File& file, u64 weight, InputIndex input) {
    local.add(file, weight, input);
  }

  Merged shard_merge(std::span<Local* const> locals) { return instr::shard_merge(locals, shards_); }

  Emitted emit(Merged merged, Findings& findings) const {
    const auto [profile, version] = instr::settle(std::move(merged), options_->instr, findings);
    return {instr::write_indexed(profile, version, side_by_side), fmt::format("LLVM indexed {}", version)};
  }

 private:
  const MergeOptions* options_;
  NamePool names_{md5_hash};
  instr::RawDecoder decoder_;
  instr::RecordShards shards_;
};

}  // namespace profuse
