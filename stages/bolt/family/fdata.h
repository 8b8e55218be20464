// BOLT's fdata profiles.
#pragma once

#include "stages/bolt/decode/fdata.h"
#include "stages/bolt/emit.h"
#include "stages/bolt/inspect.h"
#include "stages/bolt/merge/fdata.h"
#include "stages/bolt/options.h"
#include "stages/bolt/revise.h"
#include "stages/merge/merger.h"

namespace profuse::bolt {

class FdataStages {
 public:
  using Local = FdataSums;
  using Merged = MergedFdata;

  struct File {
    FdataHeader header;
    std::vector<LineMatches> seen;  // for each chunk
    std::vector<LineSums> own;      // for each chunk of a split file; an unsplit file uses the thread's sums
  };

  explicit FdataStages(const FamilyContext& context)
      : context_(context), options_(&context.settings->of<Options>()), shards_(context.waits) {}

  Local make_local() { return {&shards_}; }

  File decode(Local& local, const InputFile& input, FileFacts& facts) {
    const std::string_view bytes =
        options_->drops_cut_fdata_line ? without_cut_line(input.bytes, facts) : input.bytes;
    const FdataText text = open_fdata(bytes, facts);

    File file{text.header, {}, {}};
    std::vector<LineCache*> known = {&local.of(text.header.mode).known};
    if (const size_t pieces = context_.chunks_for(bytes.size()); pieces > 1) {
      file.own.resize(pieces);
      known.clear();
      for (LineSums& sums : file.own) known.push_back(&sums.known);
    }
    file.seen = decode_fdata(bytes, text, known, context_.settings->limits, facts);
    return file;
  }

  // Parsing a line has already normalised its spacing and its offsets.
  static void normalise(Local& /*local*/, File& /*file*/, FileFacts& /*facts*/) {}

  void accumulate(Local& local, File& file, u64 weight, InputIndex /*input*/) {
    local.headers.add(file.header);
    if (file.own.empty()) local.of(file.header.mode).add(file.seen.front(), weight);
    parallel_for(file.own.size(), [&](size_t i) {
      file.own[i].add(file.seen[i], weight);
      file.own[i].flush(shards_);
    });
  }

  static void tally(Local& local, File& file, Tally& tally) {
    if (file.own.empty()) local.of(file.header.mode).tally(file.seen.front(), tally);
    for (size_t i = 0; i < file.own.size(); ++i) file.own[i].tally(file.seen[i], tally);
  }

  Merged shard_merge(std::span<Local* const> locals) { return bolt::shard_merge(locals, shards_); }

  static void revise(Merged& merged, const auto& visit) { bolt::revise(merged, visit); }

  Artefact emit(Merged merged, Diagnostics& diagnostics) const {
    return emit_fdata(std::move(merged), options_->emit, diagnostics);
  }

  // The ordinary output serves as the partial merge, because a later merge can redo every choice made here.
  static PartialPayload save(Merged merged, Diagnostics& diagnostics) {
    return {std::get<Pieces>(emit_fdata(std::move(merged), {}, diagnostics).content)};
  }

  Inspection inspect(const Merged& merged, Diagnostics& /*diagnostics*/) const {
    return bolt::inspect(merged, context_.settings->inspect);
  }

 private:
  FamilyContext context_;
  const Options* options_;
  FdataShards shards_;
};

}  // namespace profuse::bolt
