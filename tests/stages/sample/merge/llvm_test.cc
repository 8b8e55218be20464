#include "tests/support/determinism.h"
#include "tests/support/sample_builder.h"
#include "tests/support/sample_merge.h"

namespace profuse::testing {
namespace {

using sample::Encoding;

TEST_CASE(
    "LLVM sample profiles of every kind merge to the same bytes, whatever the order, threads and encodings") {
  for (const u32 traits : {0U, sample::trait::probes, sample::trait::contexts,
                           sample::trait::probes | sample::trait::contexts}) {
    Random random(traits);
    const SampledProgram program({.functions = 60, .traits = traits, .has_vtables = true});
    std::vector<Weighted> texts;
    std::vector<Weighted> mixed;
    for (u64 i = 0; i < 5; ++i) {
      texts.emplace_back(program.file(random, Encoding::text), 1 + i);
      mixed.emplace_back(as_extbinary(texts.back().bytes, {.compresses = i % 2 == 0, .is_split = i % 3 == 0}),
                         1 + i);
    }
    check_always_the_same(mixed);
    CHECK(as_text(mixed) == as_text(texts));
  }
}

TEST_CASE("kinds that count different things are refused in any order and encoding") {
  const std::string plain = "f:1:1\n 1: 1\n";
  for (const auto& [other, message] :
       {std::pair{"[f]:1:1\n 1: 1\n", "CS profile"}, {"f:1:1\n !CFGChecksum: 3\n", "probe-based"}}) {
    CHECK(merge_files({std::string(other), as_extbinary(plain)}).said == Has(message));
    CHECK(merge_files({plain, as_extbinary(other)}).said == Has(message));
    CHECK(merge_files({std::string(other)}, writing(Encoding::gcov_3)).said ==
          Has("cannot be written as GCC AutoFDO 3"));
  }
}

TEST_CASE("vtables and attributes survive wherever they stand") {
  const std::string text =
      "f:9:1\n 1: 1\n 1: vtables A:1 B:2 \n 2: vtables C:3 \n 1: g:1\n  !Attributes: 1\n 3: g:1\n 3: h:1\n "
      "3: vtables D:4 \n !Attributes: 4\n";
  CHECK(as_text({text}) == text);
  CHECK(as_text({as_extbinary(text)}) == text);
  CHECK(merge_files({text}, writing(Encoding::raw_binary)).said == Has("holds no vtables: dropped 4 counts"));
}

TEST_CASE("a function stays marked as flat until it gains an inlined callee") {
  const std::string marked = "f:9:1\n 1: 9\n !Flat\ng:1:1\n 1: 1\n";
  MergeOptions partial;
  partial.product = Product::partial;
  CHECK(as_text({marked}) == marked);
  CHECK(as_text({merge_files({marked}, partial).output}) == marked);
  CHECK(as_text({std::string("f:1:0\n"), marked}) == Has("!Flat"));
  CHECK(as_text({std::string("f:1:0\n 2: h:1\n"), marked}) != Has("!Flat"));
  CHECK(as_extbinary("f:9:1\n !Flat\n") == as_extbinary("f:9:1\n", {.is_split = true}));
  CHECK(merge_files({marked}, writing(Encoding::raw_binary)).said == Has("holds no !Flat marks"));
}

}  // namespace
}  // namespace profuse::testing
