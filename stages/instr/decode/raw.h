// The decode stage for raw instrumentation profiles.
#pragma once

#include <memory>
#include <vector>

#include "formats/instr/correlation.h"
#include "stages/common/binaries.h"
#include "stages/common/decode_cache.h"
#include "stages/common/file_facts.h"
#include "stages/instr/decode/layout.h"
#include "stages/instr/decode/trusted.h"

namespace profuse::instr {

// What one image of a file recorded.
struct Run {
  RawImage image;
  std::shared_ptr<const Layout> layout;
  bool lacks_value_data = false;
  std::vector<ValueBlock> value_blocks;
  std::vector<FunctionValue> values;

  // Set by the normalise stage: the layout's slots, as a view into the file or into `gathered`.
  std::string_view slots;
  std::vector<u64> gathered;
};

// A file that has passed every check. It points into the file's bytes.
struct RawFile {
  std::vector<Run> runs;  // of the images that have records
  std::vector<std::string_view> binary_ids;
  u32 indexed_version = 0;  // the version that suits the compilers that made the file
  HashEvidence hashes;      // from raw version 10, which does not tell which hash scheme was used
  std::vector<u64> trace;   // set by the normalise stage
};

// Adds the properties on which a profile with these flags, in any encoding, must agree with the other inputs.
void add_traits(u64 flags, FileFacts& facts);

class RawDecoder {
 public:
  RawDecoder(NamePool& names, const Kernels& kernels, const Limits& limits, u64 cache_budget,
             const BinaryFinder& binaries, CorrelationKind correlation, bool skips_bad_functions = false,
             WaitTimer waits = {})
      : chunks_(names, limits, cache_budget / 4, waits),
        kernels_(&kernels),
        limits_(&limits),
        binaries_(&binaries),
        correlation_(correlation),
        skips_bad_functions_(skips_bad_functions),
        correlations_(waits),
        layouts_(cache_budget, waits) {}

  // Safe to call from any thread. Throws an Error for a file that is bad anywhere.
  RawFile decode(const InputFile& input, FileFacts& facts);

  // Frees the cached layouts. Call it after the last file, to leave their memory to the result.
  void forget_layouts() {
    layouts_.clear();
    chunks_.clear();
  }

 private:
  RawFile prescan(std::string_view bytes);
  std::optional<RawFile> read_trusted(const InputFile& input, FileFacts& facts);
  void vouch_for(std::string_view bytes, const RawFile& file);
  void check_runs(RawFile& file, std::vector<Message>& warnings) const;
  RawFile read_and_check(std::string_view bytes, FileFacts& facts);
  const Correlation* find_correlation(const RawImage& image, std::string_view build_id);
  std::shared_ptr<const Layout> layout_of(const RawImage& image, const Correlation* correlation,
                                          MemoryBudget& budget);

  ChunkReader chunks_;
  const Kernels* kernels_;
  const Limits* limits_;
  const BinaryFinder* binaries_;
  CorrelationKind correlation_;
  bool skips_bad_functions_;
  ByBuildId<Correlation> correlations_;
  DecodeCache<Layout> layouts_;
  Outlines outlines_;
};

}  // namespace profuse::instr
