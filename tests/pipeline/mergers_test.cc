#include "pipeline/mergers.h"

#include "pipeline/families.h"
#include "tests/support/check.h"

namespace profuse::testing {
namespace {

TEST_CASE("a family's suffix ends a file's name, or comes before another suffix") {
  const auto has_suffix = [](const char* path) { return family_by_suffix(all_families(), path) != nullptr; };
  for (const char* path :
       {"a.profraw", ".profraw", "d/a.b.profraw.zst", "a.profraw.", "a.profraws.profraw..1"}) {
    INFO(path);
    CHECK(has_suffix(path));
  }
  for (const char* path :
       {"", ".", "..", "profraw", "a.profraws", "a.profraws.zst", "a.profraw/b", "a.profraw/"}) {
    INFO(path);
    CHECK_FALSE(has_suffix(path));
  }
}

}  // namespace
}  // namespace profuse::testing
