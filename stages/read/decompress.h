// Expanding a whole file that is in memory.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "formats/common/counts.h"
#include "stages/read/buffer.h"
#include "stages/read/stream.h"

struct ZSTD_DCtx_s;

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

class Decompressor {
 public:
  // Decompresses all frames or members of `bytes` into `out`, replacing its contents. Throws an Error if they
  // are truncated or damaged, or exceed the limit.
  void expand(Compression compression, std::string_view bytes, const SizeLimit& limit, Buffer& out);

 private:
  struct FreeContext {
    void operator()(ZSTD_DCtx_s* context) const;
  };

  bool expand_zstd_at_once(std::string_view bytes, const SizeLimit& limit, Buffer& out);

  std::unique_ptr<ZSTD_DCtx_s, FreeContext> zstd_;
};

}  // namespace profuse
