#include "tests/support/check.h"

namespace profuse::testing {
namespace {

using namespace std::string_literals;

TEST_CASE("a memory line has one count in either mode, and comes last") {
  CHECK(merge_files({"4 a c 4 b 68 1\n1 z 5 1 z 10 2 3\n"s, "4 a c 4 b 68 2\n1 z 5 1 z 10 1 1\n"s}).output ==
        "1 z 5 1 z 10 3 4\n4 a c 4 b 68 3\n");
  CHECK(merge_files({{"no_lbr\n5 a c 3 [unknown] 0 4\n2 z 5 7\n", 2}}).output ==
        "no_lbr\n2 z 5 14\n5 a c 3 [unknown] 0 8\n");
}

TEST_CASE("event names are kept, and a difference is a warning") {
  CHECK(merge_files({"no_lbr cycles:u\n1 f 0 1\n"s}).output == "no_lbr cycles:u\n1 f 0 1\n");
  const Outcome outcome =
      merge_files({"no_lbr cycles:u\n1 f 0 1\n"s, "no_lbr cpu-clock\n1 f 0 1\n"s, "no_lbr\n1 f 0 1\n"s});
  CHECK(outcome.output == "no_lbr cpu-clock\n1 f 0 3\n");
  CHECK(outcome.said == Has("different sampled events"));
}

TEST_CASE("counts saturate at what llvm-bolt reads, with one warning") {
  const Outcome outcome =
      merge_files({{"1 f 0 1 f 1 3 4611686018427387904\n1 g 0 1 g 1 0 9223372036854775807\n", 4}});
  CHECK(outcome.output == "1 f 0 1 f 1 12 9223372036854775807\n1 g 0 1 g 1 0 9223372036854775807\n");
  REQUIRE(outcome.report.diagnostics.size() == 1);
  CHECK(outcome.report.diagnostics[0].examples.size() == 1);
  CHECK(outcome.said == Has("counter overflow"));
}

}  // namespace
}  // namespace profuse::testing
