// The zlib streams that LLVM's formats embed.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "formats/common/limits.h"

namespace profuse {

// Decompressed bytes. Unlike a string, the buffer is not zeroed when it is allocated, so a false size in a
// file touches no memory.
class Inflated {
 public:
  [[nodiscard]] std::string_view view() const { return {bytes_.get(), size_}; }

 private:
  friend class ZlibStream;

  std::unique_ptr<char[]> bytes_;  // NOLINT(modernize-avoid-c-arrays)
  size_t size_ = 0;
};

// A stream whose claimed size has been checked. Checking is separate from inflating, so that all of a file's
// streams can be checked in order and then inflated in parallel.
class ZlibStream {
 public:
  // Takes `size` from the budget. `place` and `what` describe the stream in errors.
  ZlibStream(std::string_view bytes, u64 size, Place place, const char* what, MemoryBudget& budget);

  [[nodiscard]] Inflated inflate() const;

 private:
  std::string_view bytes_;
  u64 size_;
  Place place_;
  const char* what_;
};

std::string zlib_deflate(std::string_view plain);

// Continues the checksum `so_far` over more bytes.
u32 crc32_of(std::string_view bytes, u32 so_far = 0);

}  // namespace profuse
