// The decompressors, as streams.
#pragma once

#include <memory>

#include "stages/read/stream.h"

namespace profuse {

// Returns a stream that decompresses all frames or members of `source`, which must outlive it, or null for
// Compression::none. Zeros after a frame are padding. The decompressor's window may take `memory` bytes.
std::unique_ptr<Stream> expanding(Compression compression, Stream& source, u64 memory);

}  // namespace profuse
