// zstd, gzip, bzip2 and xz, recognised by content.
#pragma once

#include <memory>
#include <string_view>

#include "formats/common/integers.h"
#include "stages/read/buffer.h"

struct ZSTD_DCtx_s;

namespace profuse {

enum class Compression : u8 { none, zstd, gzip, bzip2, xz };

Compression compression_of(std::string_view bytes);

class Decompressor {
 public:
  // Replaces the contents of `out` with all frames or members of `bytes`. Throws an Error if they are cut
  // short or damaged, or come to more than `limit` bytes.
  void expand(Compression compression, std::string_view bytes, u64 limit, Buffer& out);

 private:
  struct FreeContext {
    void operator()(ZSTD_DCtx_s* context) const;
  };

  void expand_zstd(std::string_view bytes, u64 limit, Buffer& out);

  std::unique_ptr<ZSTD_DCtx_s, FreeContext> zstd_;
};

}  // namespace profuse
