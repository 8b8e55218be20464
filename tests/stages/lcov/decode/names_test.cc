#include "stages/lcov/options.h"
#include "tests/support/check.h"
#include "tests/support/tracefile_builder.h"

namespace profuse::testing {
namespace {

std::string merged_with(const lcov::Naming& naming) {
  MergeOptions options;
  options.of<lcov::Options>().naming = naming;
  const Outcome outcome =
      merge_files({"TN:one\n" + section_with("DA:1,1", "/b1/src/[id].c") + section_with("", "/usr/x.h"),
                   "TN:two\n" + section_with("DA:1,2", "/b2/src/[id].c")},
                  options);
  return data_of(outcome.output) + outcome.said;
}

TEST_CASE("paths that become equal merge, and so do test names that are forgotten") {
  const PathPrefixes prefixes = {{"/b1", ""}, {"/b2/", ""}};
  CHECK(merged_with({.path_prefixes = prefixes}) ==
        "TN:one;SF:/usr/x.h;TN:one;SF:src/[id].c;DA:1,1;TN:two;SF:src/[id].c;DA:1,2");
  CHECK(merged_with({.path_prefixes = prefixes, .forgets_test_names = true}) ==
        "SF:/usr/x.h;SF:src/[id].c;DA:1,3");
  CHECK(merged_with({.path_prefixes = {{"/usr/x.h", ""}}}) == Has("which a tracefile cannot hold"));
}

TEST_CASE("a pattern matches a whole mapped path, and one that excludes wins") {
  CHECK(merged_with({.includes = {"*/[id].?"}, .excludes = {"/b1*"}})
            .starts_with("TN:two;SF:/b2/src/[id].c;DA:1,2the filter left out 2"));
  CHECK(merged_with({.path_prefixes = {{"/usr", "sys"}}, .includes = {"sys/*"}})
            .starts_with("TN:one;SF:sys/x.h"));
  CHECK(merged_with({.includes = {"src/*"}}) == Has("the filter leaves no source file"));
}

}  // namespace
}  // namespace profuse::testing
