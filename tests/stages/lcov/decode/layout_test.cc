#include "stages/lcov/options.h"
#include "tests/support/check.h"
#include "tests/support/tracefile_builder.h"

namespace profuse::testing {
namespace {

// The first file leaves its layout for the second. With no budget, each is parsed in full instead.
TEST_CASE("a section that differs from the one before in any byte is read as it would be alone") {
  const std::string first =
      section_with("FN:1,f;FNDA:0,f;BRDA:1,0,0,-;BRDA:1,0,1,3;BA:2,0;MCDC:1,1,t,0,0,x;DA:1,0,s;DA:2,10;LH:0");
  MergeOptions cached = one_thread();
  cached.failure_policy.mode = FailureMode::all;
  MergeOptions uncached = cached;
  uncached.budgets = {0, 0};
  for (size_t at = 7; at < first.size(); ++at) {
    std::vector<Weighted> files;
    for (const char* text : {"", "0", "7", "-", "-5", ".5", ",", "x", " ", "\n", "99999999999999999999"}) {
      for (const size_t removed : {0, 1}) {
        std::string changed = std::string(first).replace(at, removed, text);
        files.insert(files.end(), {first, std::move(changed)});
      }
    }
    for (MergeOptions* options : {&cached, &uncached}) options->product = Product::partial;
    const Outcome expected = merge_files(files, uncached);
    const Outcome outcome = merge_files(files, cached);
    INFO("at ", at);
    CHECK(outcome.said == expected.said);
    cached.product = uncached.product = Product::profile;
    cached.of<lcov::Options>().emit.allows_changed_sources = true;
    const std::string merged = merge_files({outcome.output}, cached).output;
    CHECK(merged == Has("SF:a.c"));
    CHECK(merged == merge_files({expected.output}, cached).output);
  }
}

TEST_CASE("a count out of range is named with its line, whether or not the layout is known") {
  const std::string odd = section_with("DA:1,-4;DA:2,1.5;DA:3,18446744073709551151;BRDA:1,0,0,-1");
  const Outcome outcome = merge_files({section_with("DA:1,0;DA:2,0;DA:3,0;BRDA:1,0,0,-"), odd}, one_thread());
  CHECK(data_of(outcome.output) == "SF:a.c;BRDA:1,0,0,0;DA:1,0;DA:2,2;DA:3,9223372036854775807");
  CHECK(outcome.said == Has("line 2: the count -4 is read as 0, and so is 1 more"));
  CHECK(outcome.said == Has("line 4: the count 18446744073709551151 is read as 9223372036854775807"));
  CHECK(outcome.said == merge_files({odd}).said);
}

}  // namespace
}  // namespace profuse::testing
