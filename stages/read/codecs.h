// The decompressors, as streams.
#pragma once

#include <memory>

#include "stages/read/stream.h"

namespace profuse {

// All frames or members of `source`, which must outlive the result. Zeros after one are padding. The
// decompressor's own history may take `memory` bytes.
std::unique_ptr<Stream> expanding(Compression compression, Stream& source, u64 memory);

}  // namespace profuse
