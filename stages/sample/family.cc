#include "stages/sample/family.h"

namespace profuse::sample {

// NOLINTNEXTLINE(misc-use-internal-linkage): pipeline/families.cc declares it
Family family() {
  return {.name = family_name,
          .summary = "Sample profiles: GCC's AutoFDO, and LLVM's text, binary and extbinary",
          .forms = {form_of<Stages>(claim)},
          .selector = {"sample", "take only sample profiles"},
          .suffixes = {".afdo", ".prof"},
          .declare_options = declare_options,
          .examples = {{"Merge AutoFDO profiles for GCC 12 to 15",
                        "profuse merge --gcov-version=2 -o app.afdo hosts/"}}};
}

}  // namespace profuse::sample
