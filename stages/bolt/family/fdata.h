// BOLT's fdata profiles.
#pragma once

#include "stages/bolt/decode/fdata.h"
#include "stages/bolt/emit.h"
#include "stages/bolt/inspect.h"
#include "stages/bolt/merge/fdata.h"
#include "stages/bolt/options.h"
#include "stages/bolt/revise.h"
#include "stages/common/first_file.h"
#include "stages/merge/merger.h"
#include "stages/merge/shared_total.h"

namespace profuse::bolt {

class FdataStages {
 public:
  static constexpr size_t modes = 3;

  // The sums are a small part of the cache that indexes them, so they need no budget.
  struct Local {
    static size_t memory() { return 0; }
    void flush() {
      for (size_t mode = 0; mode < modes; ++mode) {
        stages->totals_.at(mode).add(std::exchange(sums.at(mode), {}),
                                     [](LineSums& sum, LineSums other) { sum.add(std::move(other)); });
      }
      tallies = {};
    }

    FdataStages* stages;
    std::array<LineSums, modes> sums{};
    std::array<LineTally, modes> tallies{};
    FdataHeaders headers{};
  };
  using Merged = MergedFdata;

  struct File {
    [[nodiscard]] size_t mode() const { return static_cast<size_t>(header.mode); }

    FdataHeader header;
    KnownLines known;
    std::vector<LineMatches> seen;  // for each chunk
  };

  explicit FdataStages(const FamilyContext& context)
      : context_(context),
        options_(&context.settings->of<Options>()),
        first_file_(context.waits),
        caches_{{{Mode::branches, context.budgets.shared_cache, context.waits},
                 {Mode::samples, context.budgets.shared_cache, context.waits},
                 {Mode::samples_without_offsets, context.budgets.shared_cache, context.waits}}},
        shards_(context.waits) {}

  Local make_local() { return {this}; }

  File decode(Local& /*local*/, const InputFile& input, FileFacts& facts) {
    const std::string_view bytes =
        options_->drops_cut_fdata_line ? without_cut_line(input.bytes, facts) : input.bytes;
    const FdataText text = open_fdata(bytes, facts);
    LineCache& cache = caches_.at(static_cast<size_t>(text.header.mode));
    return first_file_.decode([&] {
      std::vector<LineMatches> seen =
          decode_fdata(bytes, text, cache.snapshot(), context_.settings->limits, facts);
      if (!input.is_alone) {
        for (LineMatches& chunk : seen) cache.learn(chunk);
      }
      return File{text.header, cache.snapshot(), std::move(seen)};
    });
  }

  // Parsing a line has already normalised its spacing and its offsets.
  static void normalise(Local& /*local*/, File& /*file*/, FileFacts& /*facts*/) {}

  void accumulate(Local& local, File& file, u64 weight, InputIndex /*input*/) {
    local.headers.add(file.header);
    for (const LineMatches& chunk : file.seen)
      local.sums.at(file.mode()).add(chunk, file.known.size(), weight);
    std::erase_if(file.seen, [](const LineMatches& chunk) { return chunk.uncached.empty(); });
    parallel_for(file.seen.size(), [&](size_t i) {
      add_uncached(std::exchange(file.seen[i], {}), file.header.mode, weight, shards_);
    });
  }

  static void tally(Local& local, File& file, Tally& tally) {
    for (const LineMatches& chunk : file.seen) local.tallies.at(file.mode()).tally(chunk, file.known, tally);
  }

  Merged shard_merge(std::span<Local* const> locals) {
    Merged merged;
    for (const Local* local : locals) merged.headers.add(local->headers);
    for (size_t mode = 0; mode < modes; ++mode) {
      totals_.at(mode).take().flush(caches_.at(mode).snapshot(), shards_);
      caches_.at(mode).clear();
    }
    merged.parts = shards_.take();
    return merged;
  }

  static void revise(Merged& merged, const auto& visit) { bolt::revise(merged, visit); }

  Artefact emit(Merged merged, Diagnostics& diagnostics) const {
    return emit_fdata(std::move(merged), options_->emit, diagnostics);
  }

  // The ordinary output serves as the partial merge, because a later merge can redo every choice made here.
  static PartialPayload save(Merged merged, Diagnostics& diagnostics) {
    return {emit_fdata(std::move(merged), {}, diagnostics).take_pieces()};
  }

  Inspection inspect(const Merged& merged, Diagnostics& /*diagnostics*/) const {
    return bolt::inspect(merged, context_.settings->inspect);
  }

 private:
  FamilyContext context_;
  const Options* options_;
  FirstFile first_file_;
  std::array<LineCache, modes> caches_;
  std::array<SharedTotal<LineSums>, modes> totals_;
  FdataShards shards_;
};

}  // namespace profuse::bolt
