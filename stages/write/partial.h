// Puts a partial merge together from its manifest and its payloads.
#pragma once

#include "formats/partial/envelope.h"
#include "stages/write/artefact.h"

namespace profuse {

struct SavedSection {
  partial::Section header;  // but for the payload's version and size
  PartialPayload payload;
};

Artefact write_partial(const partial::Manifest& manifest, PartialPayload payload);

// `index` has no sections yet.
Artefact write_partial(partial::Index index, std::vector<SavedSection> sections);

}  // namespace profuse
