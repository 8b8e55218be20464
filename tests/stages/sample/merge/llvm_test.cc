#include "formats/common/name.h"
#include "stages/sample/options.h"
#include "tests/support/determinism.h"
#include "tests/support/sample_builder.h"

namespace profuse::testing {
namespace {

using sample::Encoding;

MergeOptions writing(Encoding encoding, sample::binary::Layout layout = {}) {
  MergeOptions options;
  options.of<sample::Options>().emit.encoding = encoding;
  options.of<sample::Options>().emit.layout = layout;
  return options;
}

std::string as_text(const std::vector<Weighted>& files) {
  return merge_files(files, writing(Encoding::text)).output;
}
std::string as_extbinary(const std::string& text, sample::binary::Layout layout = {}) {
  return merge_files({text}, writing(Encoding::extbinary, layout)).output;
}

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

TEST_CASE("hashed and named inputs unite, and a name that stays unknown stays a hash") {
  const std::string named = "main:9:1\n 1: 5 foo:5\n 2: foo:4\n  1: 4\n";
  const std::string hashed = as_extbinary(named, {.hashes_names = true});
  CHECK(as_text({hashed, named}) == "main:18:2\n 1: 10 foo:10\n 2: foo:8\n  1: 8\n");
  const std::string numbers = as_text({hashed});
  CHECK(numbers.starts_with(
      "15822663052811949562:9:1\n 1: 5 6699318081062747564:5\n 2: 6699318081062747564:4\n"));
  CHECK(merge_files({numbers}).output == merge_files({hashed}).output);
  CHECK(as_text({merge_files({hashed}).output, named}) == as_text({named, named}));
  CHECK(merge_files({hashed}, writing(Encoding::raw_binary)).said == Has("known only by the MD5"));
}

TEST_CASE("a checksum conflict is settled by the larger total, at any depth") {
  const std::string small = "f:5:1\n 1: g:3\n  1: 3\n  !CFGChecksum: 8\n !CFGChecksum: 1\n";
  const std::string large = "f:9:1\n 1: g:7\n  1: 7\n  !CFGChecksum: 9\n !CFGChecksum: 2\n";
  CHECK(as_text({small, large}) == large);
  CHECK(as_text({large, small, small}) == "f:10:2\n 1: g:6\n  1: 6\n  !CFGChecksum: 8\n !CFGChecksum: 1\n");
  CHECK(merge_files({small, large}).said == Has("f: Function hash mismatch"));
  CHECK(as_text({small, std::string("f:2:0\n 1: g:2\n  2: 2\n  !CFGChecksum: 7\n !CFGChecksum: 1\n")}) ==
        "f:7:1\n 1: g:3\n  1: 3\n  !CFGChecksum: 8\n !CFGChecksum: 1\n");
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

TEST_CASE("sample text is read as people write it") {
  CHECK(as_text({std::string("\xef\xbb\xbf# note\r\n\r\nop <a::b>:7:1  \r\n    3.0:  4   a::b<c *>:3  d:2 "
                             "\r\n  # more\r\n !Flat\r\n")}) ==
        "op <a::b>:7:1\n 3: 4 a::b<c *>:3 d:2\n !Flat\n");
  for (const char* line : {"\t1: 4", " 1:4", " -1: 4", " 1.4294967296: 4", " 1: 18446744073709551616",
                           " 1: 4 g", " 1: 4 # note", " !Odd: 1"}) {
    CHECK(merge_files({fmt::format("f:1:1\n{}\n", line)}).said == Has("line 2: "));
  }
}

TEST_CASE("version 104 is read like 103") {
  const std::string text = "f:3:1\n 1: 1 g:1\n 2: g:2\n  1: 2\n";
  for (const Encoding encoding : {Encoding::raw_binary, Encoding::extbinary}) {
    std::string file = merge_files({text}, writing(encoding)).output;
    file[sample::binary::raw_magic.size()] = 104;
    CHECK(as_text({file}) == text);
  }
}

TEST_CASE("a version or a flag that is not known is refused by name") {
  const std::string good = as_extbinary("f:1:1\n 1: 1\n");
  const auto with = [&](size_t offset, char byte) {
    return merge_files({std::string(good).replace(offset, 1, 1, byte)}).said;
  };
  CHECK(with(0, '\x82') == Has("compact encoding"));
  CHECK(with(9, 105) == Has("version 105"));
  CHECK(with(9, 102) != Has("newer"));
  CHECK(with(18 + 32 + 12, 8) ==
        Has("the names section has the unsupported flag 0x800000000 (indexed names)"));
}

TEST_CASE("a conversion says what its target cannot hold") {
  const Outcome outcome =
      merge_files({std::string("f:9:1\n 65536.1: 2\n 1.65792: 3\n 2: 4\n")}, writing(Encoding::gcov_2));
  CHECK(as_text({outcome.output}) == "f:4:1\n 2: 4\n");
  CHECK(outcome.said == Has("no line above 65535: dropped 1 location"));
  CHECK(outcome.said == Has("no discriminator above 65535: dropped 1 location"));

  MergeOptions scaling = writing(Encoding::text);
  scaling.of<sample::Options>().scales_discriminators = true;
  CHECK(
      merge_files({fmt::format("f:20:1\n 1.{}: 3\n 1.{}: 5\n 1.{}: 2\n", 0x18200, 0x18000, 0x10400)}, scaling)
          .output == "f:24:1\n 1: 14\n");
}

}  // namespace
}  // namespace profuse::testing
