#include "stages/sample/merge.h"

#include "tests/support/check.h"
#include "tests/support/sample_merge.h"

namespace profuse::testing {
namespace {

TEST_CASE("a working set has the mean of the counters and the weighted sum of the least counts") {
  sample::Extras run;
  run.working_sets = 1;
  run.buckets.front() = {10, 3};
  sample::Extras sum = run;
  run.buckets.front() = {20, 4};
  sum.add(run, 5);
  CHECK(sum.working_set().front() == sample::WorkingSetBucket{15, 23});
}

TEST_CASE("the symbol lists of all files are united") {
  const auto listing = [](std::vector<std::string> symbols, const std::vector<Weighted>& files) {
    MergeOptions options = writing(sample::Encoding::extbinary);
    options.threads = 1;
    options.of<sample::Options>().emit.extra_symbols = std::move(symbols);
    return merge_files(files, options).output;
  };
  const std::string text = "f:1:1\n 1: 1\n";
  CHECK(listing({}, {listing({"first"}, {text}), listing({"second"}, {text})}) ==
        listing({"first", "second"}, {text, text}));
}

}  // namespace
}  // namespace profuse::testing
