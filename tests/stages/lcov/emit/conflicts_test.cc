#include "stages/lcov/options.h"
#include "tests/support/determinism.h"
#include "tests/support/tracefile_builder.h"

namespace profuse::testing {
namespace {

TEST_CASE("two versions of a source fail the merge in every mode, or with leave give the smallest text") {
  const std::vector<std::array<std::string, 3>> clashes = {
      {"DA:4,1,b", "DA:4,1,a", "line 4 of a.c has two checksums"},
      {"VER:b", "VER:a", "a.c has two versions"},
      {"MCDC:4,2,t,1,1,b", "MCDC:4,2,t,1,1,a", "condition 1 on line 4 of a.c has two texts"}};
  for (const auto& [first, second, cause] : clashes) {
    const std::vector<Weighted> files = {section_with(first),
                                         "TN:other\n" + section_with("DA:9,1;" + second)};
    MergeOptions options;
    options.failure_policy.mode = FailureMode::warn;
    const Outcome refused = merge_files(files, options);
    CHECK(refused.output == "");
    CHECK(refused.said == Has(cause + ", 'b' and 'a' (line 2 of the first file, and line 4 of the second)"));

    options.of<lcov::Options>().emit.allows_changed_sources = true;
    CHECK(merge_files(files, options).said == Has(cause));
    CHECK(data_of(check_always_the_same(files, options)).starts_with("SF:a.c;" + second + ";TN:other"));
  }
}

TEST_CASE("a file that has two versions of a source is bad, and adds nothing") {
  MergeOptions options;
  options.failure_policy.mode = FailureMode::all;
  for (const std::string& bad : {section_with("DA:1,1,x;DA:2,1;#;#;DA:1,1,y"),
                                 section_with("DA:1,1,x;DA:2,1") + section_with("DA:1,1,y")}) {
    const Outcome outcome = merge_files({bad, section_with("DA:1,5,z")}, options);
    CHECK(outcome.said ==
          Has("line 6: line 1 of a.c has two checksums, 'x' and 'y'; the first is on line 2"));
    CHECK(data_of(outcome.output) == "SF:a.c;DA:1,5,z");
  }
}

TEST_CASE("a function with two lines or none, and a sum that is cut, are each said once") {
  const std::string said = merge_files({section_with("FN:1,f;FN:1,g;FNDA:1,h;DA:1,9223372036854775807"),
                                        section_with("FN:2,g;FN:3,f;DA:1,1")})
                               .said;
  CHECK(said == Has("the function f in a.c, like 1 more, starts on several lines"));
  CHECK(said == Has("the function h in a.c has a count but no line"));
  CHECK(said == Has("counter overflow: 1 count cut to 9223372036854775807, the first in a.c"));
  CHECK(merge_files({section_with("FN:1,f;FN:1,f;FNDA:9223372036854775807,f")}).said == "");
}

}  // namespace
}  // namespace profuse::testing
