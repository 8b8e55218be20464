// The decompressors, as streams.
#pragma once

#include <memory>

#include "stages/read/stream.h"

namespace profuse {

// Returns a stream that decompresses all frames or members of `source`, which must outlive it, or null for
// Compression::none. Zeros after a frame are padding. The decompressor's window may take `memory` bytes.
std::unique_ptr<Stream> expanding(Compression compression, Stream& source, u64 memory);

// Returns as many as `size` bytes of what the start of a bare deflate stream expands to, or none if it is
// damaged.
std::string inflate_start(std::string_view deflated, size_t size);

}  // namespace profuse
