#include "stages/common/remapping.h"

#include "formats/common/text.h"
#include "stages/read/loader.h"

namespace profuse::diag {
constexpr Diagnostic invalid_remapping{"invalid-remapping"};
}  // namespace profuse::diag

namespace profuse {

Remapping read_remapping(const std::string& path, const SizeLimit& limit) {
  Remapping remapping;
  for_each_listed(path, limit, [&](std::string_view line) {
    const size_t space = line.find_first_of(" \t");
    const std::string_view new_name = space == std::string_view::npos ? "" : trim(line.substr(space));
    if (new_name.empty() || new_name.find_first_of(" \t") != std::string_view::npos) {
      throw Error(diag::invalid_remapping, "'{}' is not OLD NEW: two names, with a space between them",
                  excerpt(line));
    }
    remapping.emplace(line.substr(0, space), new_name);
  });
  return remapping;
}

}  // namespace profuse
