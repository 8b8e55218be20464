#include "stages/bolt/family/fdata.h"
#include "stages/bolt/family/yaml.h"

namespace profuse::bolt {
namespace {

// Neither form has a magic number, and only the first characters are looked at.
template <bool (*looks_like)(std::string_view)>
Claim claim_by_prefix(std::string_view bytes) {
  return {looks_like(bytes) ? Evidence::prefix : Evidence::none};
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): pipeline/families.cc declares it
Family family() {
  return {.name = family_name,
          .summary = "BOLT: fdata, or YAML",
          .forms = {form_of<YamlStages>(claim_by_prefix<looks_like_yaml>),
                    form_of<FdataStages>(claim_by_prefix<looks_like_fdata>)},
          .suffixes = {".fdata"}};
}

}  // namespace profuse::bolt
