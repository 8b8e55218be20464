#include "pipeline/families.h"

// One line for each family: the namespace in which its folder defines family().
#define PROFUSE_FAMILIES(FAMILY) \
  FAMILY(instr)                  \
  FAMILY(sample)                 \
  FAMILY(bolt)                   \
  FAMILY(lcov)                   \
  FAMILY(gcda)                   \
  /* end of the list */

#define PROFUSE_DECLARE(folder) \
  namespace folder {            \
  Family family();              \
  }
#define PROFUSE_CALL(folder) folder::family(),

namespace profuse {

PROFUSE_FAMILIES(PROFUSE_DECLARE)

Families all_families() {
  static const std::vector<Family> families = {PROFUSE_FAMILIES(PROFUSE_CALL)};
  return families;
}

}  // namespace profuse
