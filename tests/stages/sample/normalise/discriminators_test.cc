#include "stages/sample/normalise/discriminators.h"

#include "stages/sample/options.h"
#include "tests/support/check.h"
#include "tests/support/sample_builder.h"

namespace profuse::testing {
namespace {

using namespace sample;

MergeOptions folding(bool fold) {
  MergeOptions options;
  options.of<sample::Options>().emit.fold = fold;
  return options;
}

TEST_CASE("folding is idempotent, keeps every total, and commutes with merging") {
  for (u64 seed = 0; seed < 10; ++seed) {
    INFO("seed ", seed);
    Random random(seed);
    const SampledProgram program({.functions = 10 + seed, .has_copies = true});
    u64 moved = 0;
    for (Function& function : program.run(random).functions) {
      const Sum total = function.total;
      moved += fold(function);
      for_each_body(function, [](const Body& body) {
        Sum parts;
        for_each_site(body, [&](const Site& site) { parts.add(site.position->sum); });
        for (const Body& callee : body.callees) parts.add(callee.total);
        CHECK(parts == body.total);
      });
      CHECK(function.total == total);
      Function again = function;
      CHECK(fold(again) == 0);
      CHECK(again == function);
    }
    CHECK(moved > 0);

    std::vector<Weighted> plain;
    std::vector<Weighted> folded;
    for (u64 weight = 1; weight < 4; ++weight) {
      plain.emplace_back(program.file(random, Encoding::gcov_2), weight);
      folded.emplace_back(merge_files({plain.back().bytes}, folding(true)).output, weight);
    }
    CHECK(merge_files(plain, folding(true)).output == merge_files(folded, folding(false)).output);
    CHECK(merge_files(plain, folding(true)).output != merge_files(plain, folding(false)).output);
  }
}

}  // namespace
}  // namespace profuse::testing
