// The decode stage for raw instrumentation profiles.
#pragma once

#include <memory>
#include <vector>

#include "stages/common/file_facts.h"
#include "stages/decode/decode_cache.h"
#include "stages/decode/instr_layout.h"

namespace profuse::instr {

struct FunctionValue {
  u32 function = 0;  // index in the layout
  SiteValue seen;
};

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
  u32 indexed_version = 0;  // what suits the compilers that made it
  HashEvidence hashes;      // front-end hashes whose raw version leaves their scheme open
};

class RawDecoder {
 public:
  RawDecoder(NamePool& names, const Kernels& kernels, u64 cache_budget)
      : names_(&names), kernels_(&kernels), layouts_(cache_budget) {}

  // Safe to call from any thread. Throws an Error for a file that is bad anywhere.
  RawFile decode(std::string_view bytes, FileFacts& facts);

 private:
  RawFile prescan(std::string_view bytes);

  NamePool* names_;
  const Kernels* kernels_;
  DecodeCache<Layout> layouts_;
};

}  // namespace profuse::instr
