// Bytes that arrive a piece at a time: from memory, from a file, or out of a decompressor.
#pragma once

#include <memory>
#include <string_view>

#include "formats/common/error.h"

namespace profuse {

enum class Compression : u8 { none, zstd, gzip, bzip2, xz };

// By content.
Compression compression_of(std::string_view bytes);

class Stream {
 public:
  Stream() = default;
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  Stream(Stream&&) = delete;
  Stream& operator=(Stream&&) = delete;
  virtual ~Stream() = default;

  // Gives at least one byte, or 0 at the end. Throws an Error if the bytes are cut short or damaged.
  virtual size_t read(char* out, size_t size) = 0;
};

// `start`, and then what is left of `file`, if there is one.
class StoredStream final : public Stream {
 public:
  explicit StoredStream(std::string_view start, int file = -1) : start_(start), file_(file) {}
  size_t read(char* out, size_t size) override;

 private:
  std::string_view start_;
  int file_;
};

// All frames or members of `source`, which must outlive the result.
std::unique_ptr<Stream> expanding(Compression compression, Stream& source);

Error cut_short(std::string_view compression, u64 stored_size);
Error corrupt(std::string_view compression, u64 offset);

}  // namespace profuse
