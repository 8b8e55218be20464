#include "formats/memprof/profile.h"

#include "tests/support/check.h"

namespace profuse::testing {
namespace {

using namespace memprof;

TEST_CASE("suffixes of partial inlining and link-time optimisation are cut") {
  CHECK(canonical_name("h.part.2.llvm.3") == "h");
  CHECK(canonical_name("d.__uniq.55.llvm.7") == "d.__uniq.55");
  for (const char* name : {"c.cold", "f.isra.0", "e.llvm.1.x"}) CHECK(canonical_name(name) == name);
}

TEST_CASE("a call site's callees are united") {
  memprof::Sites sum{.calls = {{1, {10}}}};
  sum.add({.calls = {{1, {20}}}});
  CHECK(sum.calls.at(1) == std::set<Guid>{10, 20});
}

TEST_CASE("samples of static data take their file's weight") {
  DataAccess run;
  run.sampled[{"table"}].count = 2;
  DataAccess sum = run;
  sum.add(run, 5);
  CHECK(sum.sampled.at({"table"}).count == 12);
}

TEST_CASE("a block's sums stick at the top of 128 bits") {
  Block run;
  run.values[field::count] = u128{1} << 127U;
  Block sum = run;
  sum.add(run, 1);
  const bool is_at_the_top = sum.values[field::count] == ~u128{0};
  CHECK(is_at_the_top);
}

}  // namespace
}  // namespace profuse::testing
