// Finds out why a raw profile contradicts itself. Often the file is just what the program wrote, and the
// fault is in how that was built or run. These searches are slow, and are made only for a file that has
// failed.
#pragma once

#include <optional>

#include "formats/common/limits.h"
#include "formats/instr/raw_image.h"

namespace profuse::instr {

// Returns `error`, which an image's records caused, with a diagnostic that says whether some records have
// another version's layout. That happens when objects from different compilers are linked: the runtime writes
// their records unchanged, under a header for its own version.
Error diagnose_records(const RawImage& image, const Error& error, const Limits& limits);

// Returns an error to report instead of `symptom` if one image starts inside another. That happens when
// several processes share a file name, because each appends its image in pieces.
std::optional<Error> find_interleaved_images(std::string_view file, const Message& symptom);

}  // namespace profuse::instr
