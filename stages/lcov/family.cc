#include "stages/lcov/family.h"

#include "stages/read/foreign.h"

namespace profuse::lcov {

// NOLINTNEXTLINE(misc-use-internal-linkage): pipeline/families.cc declares it
Family family() {
  return {.name = family_name,
          .summary = "Coverage: lcov tracefiles",
          .forms = {form_of<Stages>(claim)},
          .selector = {"lcov", "take only lcov tracefiles"},
          .stray = "an lcov tracefile",
          .stray_diagnostic = &diag::coverage_file,
          .suffixes = {".info"},
          .declare_options = declare_options,
          .examples = {{"Merge tracefiles, and fail if less than 80% of the lines are covered",
                        "profuse merge --fail-under-lines=80 -o all.info coverage/"}}};
}

}  // namespace profuse::lcov
