#include "stages/gcda/family.h"

namespace profuse::gcda {
namespace {

// GCC's runtime replaces %p with the process's id, so each process has a root of its own. clang's leaves it
// as it is, and its processes add to one root under locks.
Environment point_at_spool(const std::string& directory) {
  if (directory.find('%') != std::string::npos)
    throw Error(diag::invalid_value, "{}: GCC's runtime cannot write to a path with % in it", directory);
  return {{"GCOV_PREFIX", fmt::format("{}/{}/%p", directory, spooled_roots)}};
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): pipeline/families.cc declares it
Family family() {
  return {.name = family_name,
          .summary = "GCC's and clang's .gcda files: trees of them, and firmware streams",
          .forms = {form_of<Stages>(claim)},
          .writes_tree = true,
          .suffix_in_roots = suffix,
          .selector = {"gcda",
                       "take only .gcda files; a merge passes over all else in a directory or an archive"},
          .stray = "a .gcda file",
          .stray_diagnostic = &diag::gcda_file,
          .point_at_spool = point_at_spool,
          .examples = {{"Merge the .gcda files of each directory in runs into the build tree",
                        "profuse merge -o build --roots=runs"}}};
}

}  // namespace profuse::gcda
