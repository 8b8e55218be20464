#include "tests/support/check.h"
#include "tests/support/sample_merge.h"

namespace profuse::testing {
namespace {

TEST_CASE("nesting takes each callee's calls from its call site, and drops a site that has none left") {
  MergeOptions options = writing(sample::Encoding::text);
  options.of<sample::Options>().emit.nesting = sample::Nesting::nested;
  const std::string contexts =
      "[main]:20:1\n 1: 9 f:4 g:3\n 2: 5 f:5 h:1\n 3: 6\n"
      "[main:1 @ f]:4:4\n 1: 4\n[main:1 @ g]:3:3\n 1: 3\n[main:2 @ f]:7:5\n 1: 7\n";
  CHECK(merge_files({contexts}, options).output ==
        "main:22:1\n 1: 2\n 3: 6\n 1: f:4\n  1: 4\n 1: g:3\n  1: 3\n 2: f:7\n  1: 7\n");
}

}  // namespace
}  // namespace profuse::testing
