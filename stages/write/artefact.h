// What the emit stage gives, in every family.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "formats/common/writer.h"
#include "stages/common/parallel.h"

namespace profuse {

struct Artefact {
  Pieces bytes{};        // none if no output is wanted
  std::string format{};  // with its version
  bool is_text = false;
  u64 functions = 0;
  std::set<std::string> binary_ids{};                  // of the inputs
  std::vector<std::pair<std::string, u64>> ranking{};  // hottest first, if one was asked for
  std::string listing{};                               // the result as text, if that was asked for
  u32 partial_version = 1;                             // of the envelope that a partial merge's payload needs
};

}  // namespace profuse
