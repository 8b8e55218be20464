// Whole merges that write a sample profile in a chosen encoding.
#pragma once

#include "stages/sample/options.h"
#include "tests/support/files.h"

namespace profuse::testing {

inline MergeOptions writing(sample::Encoding encoding, sample::binary::Layout layout = {}) {
  MergeOptions options;
  options.of<sample::Options>().emit.encoding = encoding;
  options.of<sample::Options>().emit.layout = layout;
  return options;
}

inline std::string as_text(const std::vector<Weighted>& files) {
  return merge_files(files, writing(sample::Encoding::text)).output;
}
inline std::string as_extbinary(const std::string& text, sample::binary::Layout layout = {}) {
  return merge_files({text}, writing(sample::Encoding::extbinary, layout)).output;
}

}  // namespace profuse::testing
