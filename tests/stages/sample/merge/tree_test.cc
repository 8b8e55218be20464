#include "stages/sample/merge/tree.h"

#include "tests/support/check.h"

namespace profuse::testing {
namespace {

TEST_CASE("a sum has the earliest known timestamp and any flat mark, whichever comes first") {
  const auto sum_of = [](std::initializer_list<std::pair<u64, bool>> runs) {
    sample::Function sum;
    for (const auto& [timestamp, is_flat] : runs)
      absorb(sum, sample::Function{{}, {}, timestamp, {}, is_flat});
    return std::pair(sum.timestamp, sum.is_flat);
  };
  CHECK(sum_of({{9, false}, {4, true}, {0, false}}) == std::pair(u64{4}, true));
  CHECK(sum_of({{4, true}, {9, false}}) == std::pair(u64{4}, true));
}

}  // namespace
}  // namespace profuse::testing
