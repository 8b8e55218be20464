// Finds out why a raw profile contradicts itself. Often the file is just what the program wrote, and the
// fault is in how that was built or run. These searches are slow, and are made only for a file that has
// failed.
#pragma once

#include <optional>

#include "formats/common/limits.h"
#include "formats/instr/raw_image.h"

namespace profuse::instr {

// The runtime writes its objects' records as the linker joined them, under a header for its own version.
// Given the error that an image's records caused, this returns one that says whether some are of another
// version.
Error diagnose_records(const RawImage& image, const Error& error, const Limits& limits);

// Processes that share a file name append to the file in pieces, so that one image starts inside another. If
// that has happened, this returns an error that says so, in place of the one that it caused.
std::optional<Error> find_interleaved_images(std::string_view file, const Message& symptom);

}  // namespace profuse::instr
