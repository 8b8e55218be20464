#include "stages/sample/options.h"
#include "tests/support/determinism.h"
#include "tests/support/sample_builder.h"

namespace profuse::testing {
namespace {

using namespace sample;

TEST_CASE("AutoFDO profiles merge to the same bytes, whatever the order, threads and budgets") {
  Random random(1);
  const SampledProgram program({.functions = 300, .has_files = true, .has_copies = true});
  std::vector<Weighted> files;
  files.reserve(9);
  for (u64 i = 0; i < 9; ++i) files.emplace_back(program.file(random, Encoding::gcov_3), 1 + i % 3);
  MergeOptions options;
  SUBCASE("folded") {}
  SUBCASE("scaled") { options.of<sample::Options>().scales_discriminators = true; }
  SUBCASE("without files") { options.of<sample::Options>().emit.encoding = Encoding::gcov_1; }
  SUBCASE("wrapping") {
    options.of<sample::Options>().emit.wrap_counts = true;
    files[0].weight = files[1].weight = u64{1} << 60U;
  }
  check_always_the_same(files, options);
}

TEST_CASE("a key that an AutoFDO profile has many times adds up") {
  const Symbol f{"f"};
  Profile scattered;
  Function whole{{.symbol = &f}};
  for (u32 i = 0; i < 6000; ++i) {
    scattered.functions.push_back(
        {{.symbol = &f, .counts = {{.location = location_at(i * 7 % 3000, 0), .sum = {1}}}}});
    if (i < 3000) whole.counts.push_back({.location = location_at(i, 0), .sum = {2}});
  }
  const bool is_same = merge_files({encode(scattered, Encoding::gcov_2)}).output ==
                       encode({.functions = {whole}}, Encoding::gcov_2);
  CHECK(is_same);
}

}  // namespace
}  // namespace profuse::testing
