// Fuzz entries for what profuse reads besides profiles: binaries, archives and lists. Their readers take a
// path, so the bytes are put in a file in memory. Each throws an Error if its reader refuses them.
#pragma once

#include <string_view>
#include <vector>

#include "tests/support/specimens.h"

namespace profuse::testing {

void read_binary(std::string_view bytes);
void read_archive(std::string_view bytes);
// As a list of inputs, a response file, and each list that an option of a family names.
void read_lists(std::string_view bytes);
// Ages a partial merge of version 3 whose content is these bytes.
void read_sections(std::string_view bytes);

std::vector<Specimen> container_specimens();

}  // namespace profuse::testing
