#include "stages/lcov/options.h"
#include "tests/support/check.h"
#include "tests/support/tracefile_builder.h"

namespace profuse::testing {
namespace {

const std::string every_record = section_with(
    "DA:3,0;DA:2,7,sum;MCDC:2,1,t,1,0,x;MCDC:2,U1,f,0,0,x;BRDA:2,U1,0,0;BRDA:2,e0,to 10,-;BRDA:2,0,to "
    "9,4;FN:1,3,f;VER:v");

TEST_CASE("a section has lcov's order, and its summaries leave out what is unreachable") {
  CHECK(replaced(merge_files({every_record}).output, "\n", ";") ==
        "TN:;SF:a.c;VER:v;FN:1,3,f;FNDA:0,f;FNF:1;FNH:0;BRDA:2,0,to 9,4;BRDA:2,e0,to "
        "10,-;BRDA:2,U1,0,0;BRF:2;BRH:1;"
        "MCDC:2,1,t,1,0,x;MCDC:2,U1,f,0,0,x;MCF:1;MCH:1;DA:2,7,sum;DA:3,0;LF:2;LH:1;end_of_record;");
}

TEST_CASE("the form of lcov 1 has no end lines, prefixes, labels, VER or MC/DC") {
  MergeOptions options;
  options.of<lcov::Options>().emit.is_version_1 = true;
  const Outcome outcome = merge_files({every_record}, options);
  CHECK(replaced(outcome.output, "\n", ";") ==
        "TN:;SF:a.c;FN:1,f;FNDA:0,f;FNF:1;FNH:0;BRDA:2,0,0,4;BRDA:2,0,1,-;BRDA:2,1,0,0;BRF:3;BRH:1;"
        "DA:2,7,sum;DA:3,0;LF:2;LH:1;end_of_record;");
  CHECK(outcome.said == Has("left out 2 MC/DC records"));
  REQUIRE(outcome.report.output.coverage.has_value());
  CHECK(outcome.report.output.coverage.value_or(Coverage()).total()[Metric::branches] == Ratio{1, 3});
}

TEST_CASE("a name that starts as an end line does is read back whole") {
  const std::string merged = merge_files({section_with("FNL:0,3;FNA:0,1,12,x")}).output;
  CHECK(data_of(merge_files({merged}).output) == "SF:a.c;FN:3,3,12,x;FNDA:1,12,x");
}

TEST_CASE("runs of digits in labels are ordered as numbers") {
  const std::vector<std::string> labels = {"!",           "02", "2",   "2 -> 9", "2 -> 10", "10",
                                           "99999999999", "a",  "a1b", "a01c",   "\xff"};
  std::string forwards = "SF:a.c";
  std::string backwards;
  for (const std::string& label : labels) {
    forwards += fmt::format(";BRDA:1,0,{},1", label);
    backwards.insert(0, fmt::format("BRDA:1,0,{},1;", label));
  }
  CHECK(data_of(merge_files({section_with(backwards)}).output) == forwards);
}

}  // namespace
}  // namespace profuse::testing
