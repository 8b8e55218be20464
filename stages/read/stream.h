// Bytes that arrive a piece at a time: from memory, from a file, or out of a decompressor.
#pragma once

#include <string_view>

#include "formats/common/error.h"

namespace profuse {

enum class Compression : u8 { none, zstd, gzip, bzip2, xz };

// Detects the compression from the first bytes.
Compression compression_of(std::string_view bytes);

class Stream {
 public:
  Stream() = default;
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  Stream(Stream&&) = delete;
  Stream& operator=(Stream&&) = delete;
  virtual ~Stream() = default;

  // Reads at least one byte and returns the count, or 0 at the end. Throws an Error on truncation or damage.
  virtual size_t read(char* out, size_t size) = 0;
};

// The unread rest of a file or a pipe.
class FileStream final : public Stream {
 public:
  explicit FileStream(int descriptor) : descriptor_(descriptor) {}
  size_t read(char* out, size_t size) override;
  [[nodiscard]] u64 bytes_read() const { return bytes_read_; }

 private:
  int descriptor_;
  u64 bytes_read_ = 0;
};

// Yields the bytes of `start`, and then those of `rest` if it is not null.
class StoredStream final : public Stream {
 public:
  explicit StoredStream(std::string_view start, Stream* rest = nullptr) : start_(start), rest_(rest) {}
  size_t read(char* out, size_t size) override;

 private:
  std::string_view start_;
  Stream* rest_;
};

}  // namespace profuse
