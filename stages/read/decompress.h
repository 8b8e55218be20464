// Expanding a whole file that is in memory.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "formats/common/counts.h"
#include "stages/read/buffer.h"
#include "stages/read/stream.h"

struct ZSTD_DCtx_s;
struct libdeflate_decompressor;

namespace profuse {

// How large one file may be once it is in memory.
struct SizeLimit {
  [[nodiscard]] u64 bytes() const { return std::min(expanded, memory); }
  [[nodiscard]] Error exceeded() const;

  // Well above the largest profiles known, which are a few gigabytes of BOLT text.
  u64 expanded = u64{8} << 30U;
  u64 memory = saturated;
};

// Appends all of `stream` to `out`.
void read_all(Stream& stream, const SizeLimit& limit, Buffer& out);

// Returns the decompressed size that the first zstd frame of `bytes` states, if it states one.
std::optional<u64> stated_size(std::string_view bytes);

// Returns what the end of a gzip file gives as the size of its last member, modulo 2^32.
u32 last_gzip_size(std::string_view bytes);

class Decompressor {
 public:
  // Decompresses all frames or members of `bytes` into `out`, replacing its contents. Throws an Error if they
  // are truncated or damaged, or exceed the limit.
  void expand(Compression compression, std::string_view bytes, const SizeLimit& limit, Buffer& out);

  // Does the same for gzip with libdeflate, which is faster than a stream, but must be given room for the
  // whole. Returns false if that takes more than `most` bytes, or more than the file leads one to expect, or
  // fails.
  bool expand_gzip_at_once(std::string_view bytes, u64 most, Buffer& out);
  // Expands a bare deflate stream of `size` bytes. Returns false if it is anything else.
  bool inflate(std::string_view bytes, u64 size, Buffer& out);

 private:
  struct FreeContext {
    void operator()(ZSTD_DCtx_s* context) const;
    void operator()(libdeflate_decompressor* context) const;
  };

  bool expand_zstd_at_once(std::string_view bytes, const SizeLimit& limit, Buffer& out);

  libdeflate_decompressor* inflater();

  std::unique_ptr<ZSTD_DCtx_s, FreeContext> zstd_;
  std::unique_ptr<libdeflate_decompressor, FreeContext> inflater_;
};

}  // namespace profuse
