#include "formats/memprof/profile.h"

#include <doctest/doctest.h>

namespace profuse::testing {
namespace {

using namespace memprof;

TEST_CASE("suffixes of partial inlining and link-time optimisation are cut") {
  CHECK(canonical_name("h.part.2.llvm.3") == "h");
  CHECK(canonical_name("d.__uniq.55.llvm.7") == "d.__uniq.55");
  for (const char* name : {"c.cold", "f.isra.0", "e.llvm.1.x"}) CHECK(canonical_name(name) == name);
}

}  // namespace
}  // namespace profuse::testing
