// Compressing the output.
#pragma once

#include "formats/common/writer.h"
#include "stages/read/stream.h"

namespace profuse {

// By the suffix: .zst, .gz, .bz2 or .xz.
Compression compression_for(std::string_view path);

// One frame, with a checksum, so that any cut or damage is noticed.
Pieces compress(Compression compression, Pieces plain);

}  // namespace profuse
