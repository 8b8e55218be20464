#include "stages/common/remapping.h"

#include "formats/common/error.h"
#include "formats/common/text.h"

namespace profuse::diag {
constexpr Diagnostic invalid_remapping{"invalid-remapping"};
}  // namespace profuse::diag

namespace profuse {

void add_remapping(std::string_view line, Remapping& remapping) {
  const size_t space = line.find_first_of(" \t");
  const std::string_view new_name = space == std::string_view::npos ? "" : trim(line.substr(space));
  if (new_name.empty() || new_name.find_first_of(" \t") != std::string_view::npos) {
    throw Error(diag::invalid_remapping, "'{}' is not OLD NEW: two names, with a space between them",
                excerpt(line));
  }
  remapping.emplace(line.substr(0, space), new_name);
}

}  // namespace profuse
