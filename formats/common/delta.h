// A file as its difference from a base, for files that agree in most words at the same offsets, as the raw
// dumps of one program do:
//
//   "\x89PRODIFF", u64 number of the base, u64 size of the file; then to the end, for each run of differing
//   bytes, the ULEB128 distance from the last run and the ULEB128 length, and the bytes
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/common/writer.h"

namespace profuse::delta {

// Takes the file in pieces, so that each can be compared while it is in the processor's cache.
class Encoder {
 public:
  Encoder(std::string_view base, u64 base_number, u64 file_size);

  // Returns false once the delta is more than half the size of the file.
  bool add(std::string_view piece);
  std::string take() { return out_.take(); }

 private:
  std::string_view base_;  // what is left of it
  u64 file_size_;
  u64 distance_ = 0;
  Writer out_;
};

// Returns nothing if the bytes are not a delta.
std::optional<u64> base_number_of(std::string_view bytes);

// Keeps the last file, and undoes its delta instead of copying the same base again.
class Decoder {
 public:
  // The result is valid until the next call, and `base` must be too. Throws an Error if the delta is damaged.
  std::string_view apply(std::string_view bytes, std::string_view base);

 private:
  std::string file_;
  const char* base_ = nullptr;
  std::vector<std::pair<size_t, size_t>> changed_;  // offsets and lengths
};

}  // namespace profuse::delta
