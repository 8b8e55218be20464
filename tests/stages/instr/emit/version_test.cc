#include "stages/instr/options.h"
#include "tests/support/check.h"
#include "tests/support/instr_stages.h"

namespace profuse::testing {
namespace {

using namespace instr;

constexpr u64 small_function = 0x29c498458;  // the codes of an if, a comparison and two returns
constexpr u64 wide_digest = 0xf3ff'ffff'ffff'ffff;
constexpr u64 narrow_digest = 0x03ff'ffff'ffff'ffc0;

std::string with_hashes(const Counts& hashes, u32 version = 10, u64 flags = 0) {
  ImageSpec image{.version = version, .flags = flags};
  for (const u64 hash : hashes) image.functions.push_back({.name = fmt::format("f{}", hash), .hash = hash});
  return raw_image(image);
}

Counts narrow_digests(u64 count, u64 first = 0) {
  Counts digests(count);
  std::iota(digests.begin(), digests.end(), narrow_digest + first);
  return digests;
}

MergeOptions for_release(u32 release) {
  MergeOptions options;
  options.of<instr::Options>().emit.llvm_release = release;
  return options;
}

std::string indexed_for(u32 release, u64 flags = 0) {
  return merge_files({with_hashes({0}, 5, flags)}, for_release(release)).output;
}

TEST_CASE("IR profiles of old compilers get the lowest version that holds them") {
  for (const u32 raw : {4, 5}) CHECK(InstrMerge({with_hashes({0}, raw, flag::ir)}).result.version == 5);
  CHECK(InstrMerge({with_hashes({0}, 5, flag::ir | flag::entry_first)}).result.version == 7);
  const InstrMerge mixed({indexed_for(4, flag::ir), with_hashes({0}, 10, flag::ir)});
  CHECK(mixed.result.version == 12);
  CHECK(mixed.said.empty());
}

TEST_CASE(
    "front-end profiles keep a version that suits them all, or get a warning, through partial merges too") {
  const auto check = [](std::vector<Weighted> files, u32 version, const std::string& said,
                        const MergeOptions& options = {}) {
    for (const bool is_partial : {false, true}) {
      INFO("version ", version, ", partial ", is_partial);
      const Outcome outcome = merge_files(files, options);
      CHECK(outcome.report.output.format == fmt::format("LLVM indexed {}", version));
      CHECK(outcome.said == Has(said));
      CHECK(outcome.said.empty() == said.empty());
      MergeOptions partial;
      partial.product = Product::partial;
      for (Weighted& file : files) file = merge_files({file}, partial).output;
    }
  };
  const std::string raw_4 = with_hashes({0}, 4);
  const std::string raw_5 = with_hashes({0}, 5);
  check({raw_4}, 5, "");
  check({raw_5}, 7, "--llvm-version=11");
  check({raw_5}, 6, "", for_release(11));
  check({indexed_for(11), raw_5}, 6, "");
  check({indexed_for(5), raw_4}, 4, "");
  check({raw_4, raw_5}, 5, "");
  check({indexed_for(5), std::string("f\n1\n1\n1\n")}, 4, "");
  check({indexed_for(5), indexed_for(10)}, 5, "need indexed version 4 or lower");
  check({indexed_for(11), with_hashes({0})}, 12, "need indexed version 6 or lower");
  check({indexed_for(10)}, 12, "need indexed version 5 or lower", for_release(19));
  check({with_hashes({0}, 8)}, 6, "need indexed version 7 or higher", for_release(11));
}

TEST_CASE("each raw version asks for the indexed version of its oldest compiler, and the highest wins") {
  for (const auto& [raw, indexed] : {std::pair{7U, 7U}, {8, 7}, {9, 11}, {10, 12}, {11, 14}}) {
    const InstrMerge merge({with_hashes({0}, 5), with_hashes({0, small_function}, raw)});
    CHECK(merge.result.version == indexed);
    CHECK(merge.said.empty());
  }
}

TEST_CASE("the installed release is asked only where the inputs leave the version open") {
  const auto check = [](const std::string& file, u32 installed, u32 version, bool is_asked = true) {
    INFO("release ", installed, ", version ", version);
    bool was_asked = false;
    MergeOptions options;
    options.of<instr::Options>().emit.installed_release = [&] {
      was_asked = true;
      return installed;
    };
    CHECK(InstrMerge({file}, options).result.version == version);
    CHECK(was_asked == is_asked);
  };
  check("f\n1\n1\n1\n", 14, 7);
  check("f\n1\n1\n1\n", 23, 13);
  check(":ir\nf\n1\n1\n1\n", 23, 12);
  check("f\n1\n1\n1\n$1\n1\n", 14, 11);
  check(with_hashes({0}, 4), 5, 4);
  check(with_hashes({0}, 5), 11, 6);
  check(with_hashes({0}, 5), 22, 7);
  check(with_hashes(narrow_digests(2)), 22, 13);
  check(with_hashes(narrow_digests(2)), 14, 12);
  check(with_hashes({wide_digest}), 22, 12, false);
  check(with_hashes({0}, 8), 22, 7, false);
}

TEST_CASE("an image without records has no say in the version or the kind") {
  const Outcome outcome = merge_files({with_hashes({0}, 8), with_hashes({}, 11, flag::ir)});
  CHECK(outcome.report.output.format == "LLVM indexed 7");
}

TEST_CASE("front-end hashes choose between 12 and 13") {
  const auto check = [](const std::vector<Weighted>& files, u32 version, bool warns) {
    const InstrMerge merge(files);
    CHECK(merge.result.version == version);
    CHECK((merge.said == Has("--llvm-version")) == warns);
  };
  Counts with_wide = narrow_digests(9);
  with_wide.push_back(wide_digest);
  check({with_hashes(narrow_digests(4))}, 13, false);
  check({with_hashes(with_wide)}, 12, false);
  check({with_hashes(narrow_digests(3))}, 12, true);
  check({with_hashes(narrow_digests(3)), with_hashes(narrow_digests(3))}, 12, true);
  check({with_hashes(narrow_digests(2)), with_hashes(narrow_digests(2, 2))}, 13, false);
  check({with_hashes(narrow_digests(2)), with_hashes(narrow_digests(2, 2)), with_hashes({wide_digest})}, 12,
        false);
  check({with_hashes(narrow_digests(4)), with_hashes({wide_digest})}, 13, true);
  check({with_hashes(narrow_digests(9), 10, flag::ir)}, 12, false);
}

TEST_CASE("a version that does not suit the hashes is written as asked, with a warning") {
  CHECK(InstrMerge({with_hashes({wide_digest})}, for_release(22)).said == Has("from before clang 22"));
  CHECK(InstrMerge({with_hashes(narrow_digests(4))}, for_release(19)).said == Has("from clang 22 or later"));
  CHECK(InstrMerge({with_hashes(narrow_digests(4))}, for_release(23)).said.empty());
}

TEST_CASE("rustc's hashes say nothing about clang") {
  const std::string rust =
      raw_image({.functions = {{.name = "_RNvCs_4main", .hash = wide_digest}}, .flags = 0});
  const InstrMerge merge({rust, with_hashes(narrow_digests(4))});
  CHECK(merge.result.version == 13);
  CHECK(merge.said.empty());
}

TEST_CASE("a release gets the newest version that it reads") {
  const Counts versions = {4, 4, 5, 5, 5, 5, 5, 6, 7, 7, 7, 8, 9, 10, 11, 12, 12, 12, 13, 14, 14};
  for (u32 release = 4; release <= 24; ++release) {
    CHECK(InstrMerge({with_hashes({0})}, for_release(release)).result.version == versions.at(release - 4));
  }
}

TEST_CASE("what an older version cannot hold is dropped and said") {
  const InstrMerge merge(
      {raw_image({.functions = {{.name = "f", .sizes = {{{8, 1}}}, .vtables = {{{1, 1}}}, .bitmap = {1}}},
                  .binary_ids = {"id"}})},
      for_release(14));
  CHECK(merge["f"].bitmap.empty());
  CHECK(merge["f"].sites == SiteCounts{0, 1, 0});
  CHECK(merge["f"].values.size() == 1);
  CHECK(merge.said == Has("MC/DC bitmap is dropped"));
  CHECK(merge.said == Has("vtable sites are dropped"));
  CHECK(merge.said == Has("no place for the inputs' 1 binary id"));
}

TEST_CASE("a release that would misread the counters is refused") {
  CHECK(error_of([] {
          const InstrMerge merge({with_hashes({0}, 10, flag::ir | flag::loop_entries)}, for_release(19));
        }) == Has("LLVM 19 does not know"));
  CHECK(merge_files({with_hashes({0}, 10, flag::ir | flag::entry_first)}, for_release(11)).said ==
        Has("need 12 or later"));
  CHECK(merge_files({with_hashes({0}, 10, flag::ir | flag::context_sensitive)}, for_release(8)).said ==
        Has("need 9 or later"));
}

}  // namespace
}  // namespace profuse::testing
