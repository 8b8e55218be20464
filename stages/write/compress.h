// Compressing the output.
#pragma once

#include "formats/common/writer.h"
#include "stages/read/stream.h"

namespace profuse {

// Returns the compression that the path's suffix asks for: .zst, .gz, .bz2 or .xz.
Compression compression_for(std::string_view path);

// Compresses into one frame with a checksum, so that a reader notices any truncation or damage.
Pieces compress(Compression compression, Pieces plain);

}  // namespace profuse
