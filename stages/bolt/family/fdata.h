// BOLT's fdata profiles.
#pragma once

#include "stages/bolt/decode/fdata.h"
#include "stages/bolt/emit.h"
#include "stages/bolt/inspect.h"
#include "stages/bolt/merge/fdata.h"
#include "stages/family.h"

namespace profuse {

class FdataFamily {
 public:
  using Local = bolt::FdataSums;
  using Merged = bolt::MergedFdata;

  struct File {
    bolt::FdataHeader header;
    std::vector<bolt::LineMatches> seen;  // in each piece
    std::vector<bolt::LineSums> own;  // for each piece of a file that was split; otherwise the thread's serve
  };

  static constexpr std::string_view name = family_name::bolt;

  explicit FdataFamily(const FamilyContext& context) : context_(context), shards_(context.waits) {}

  static bool recognises(std::string_view bytes) { return bolt::looks_like_fdata(bytes); }

  Local make_local() { return {&shards_}; }

  File decode(Local& local, const InputFile& input, FileFacts& facts) {
    const std::string_view bytes =
        context_.options->drops_cut_fdata_line ? bolt::without_cut_line(input.bytes, facts) : input.bytes;
    const bolt::FdataText text = bolt::open_fdata(bytes, facts);

    File file{text.header, {}, {}};
    std::vector<bolt::LineCache*> known = {&local.of(text.header.mode).known};
    if (const size_t pieces = context_.pieces_for(bytes.size()); pieces > 1) {
      file.own.resize(pieces);
      known.clear();
      for (bolt::LineSums& sums : file.own) known.push_back(&sums.known);
    }
    file.seen = bolt::decode_fdata(bytes, text, known, context_.options->limits, facts);
    return file;
  }

  // Spacing and the spelling of offsets go when a line is parsed.
  static void normalise(Local& /*local*/, File& /*file*/, FileFacts& /*facts*/) {}

  void accumulate(Local& local, File& file, u64 weight, InputIndex /*input*/) {
    local.headers.add(file.header);
    if (file.own.empty()) local.of(file.header.mode).add(file.seen.front(), weight);
    parallel_for(file.own.size(), [&](size_t i) {
      file.own[i].add(file.seen[i], weight);
      file.own[i].flush(shards_);
    });
  }

  Merged shard_merge(std::span<Local* const> locals) { return bolt::shard_merge(locals, shards_); }

  Artefact emit(Merged merged, Diagnostics& diagnostics) const {
    return bolt::emit_fdata(std::move(merged), context_.options->bolt, diagnostics);
  }

  // Nothing is chosen at the end that could not be chosen again, so the profile itself serves as a partial
  // merge.
  static PartialPayload save(Merged merged, Diagnostics& diagnostics) {
    return {std::get<Pieces>(bolt::emit_fdata(std::move(merged), {}, diagnostics).content)};
  }

  Inspection inspect(const Merged& merged, Diagnostics& /*diagnostics*/) const {
    return bolt::inspect(merged, context_.options->inspect);
  }

 private:
  FamilyContext context_;
  bolt::FdataShards shards_;
};

}  // namespace profuse
