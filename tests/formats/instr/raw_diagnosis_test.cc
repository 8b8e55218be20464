// A bad raw profile is blamed on its real cause. tests/e2e/toolchain/test_raw_faults.py has real programs.
#include "tests/support/check.h"
#include "tests/support/instr_stages.h"

namespace profuse::testing {
namespace {

std::string id_of_fault(const std::string& bytes) {
  try {
    const InstrMerge merge({bytes});
  } catch (const Error& error) {
    return std::string(error.message().diagnostic.id);
  }
  return "none";
}

ImageSpec with_values() {
  return {.functions = {{.name = "f", .counts = {1, 2, 3}, .sizes = {{{8, 1}}}},
                        {.name = "g", .sizes = {{{8, 2}}}}}};
}

TEST_CASE("wherever one image starts inside another, the message says so") {
  ImageSpec image = with_values();
  const std::string whole = raw_image(image);
  image.has_value_data = false;
  const size_t sections = raw_image(image).size();
  for (size_t cut = 8; cut < whole.size(); cut += 8) {
    INFO("cut at ", cut);
    CHECK(id_of_fault(whole.substr(0, cut) + whole + whole.substr(cut)) ==
          (cut == sections ? "trailing-bytes" : "interleaved-images"));
  }
}

TEST_CASE("a fault in one of several whole images is not put down to their writers") {
  ImageSpec bad = with_values();
  bad.functions.push_back({.name = "h", .counts = {}});
  const std::string good = raw_image(with_values());
  CHECK(id_of_fault(good + '\0' + raw_image(bad) + good) == "inconsistent-records");
  CHECK(id_of_fault(good + good.substr(0, 200)) == "truncated-file");
}

TEST_CASE("the rest of a buffer is named, with or without value sites") {
  ImageSpec dump = with_values();
  dump.has_value_data = false;
  for (const std::string& rest : {std::string(64, '\xa5'), std::string(64, '\0') + "old contents"}) {
    CHECK(id_of_fault(raw_image(dump) + rest) == "trailing-bytes");
    CHECK(id_of_fault(raw_image({.functions = {{.name = "f"}}}) + rest) == "trailing-bytes");
  }
}

TEST_CASE("a counter pointer that is merely wrong is not put down to another compiler") {
  for (const u32 version : {7, 10}) {
    for (const i64 offset : {i64{-8}, i64{4096}, i64{1} << 40U}) {
      CHECK(id_of_fault(raw_image({.functions = {{.name = "f"}, {.name = "g", .counter_offset = offset}},
                                   .version = version,
                                   .base = 0x555500000000})) == "inconsistent-records");
    }
  }
}

TEST_CASE("a file whose images count different things is one bad file") {
  const auto image = [](u64 flags) { return raw_image({.functions = {{.name = "f"}}, .flags = flags}); };
  const u64 ir = instr::flag::ir;
  for (const u64 flags : {u64{0}, ir | instr::flag::entry_first, ir | instr::flag::byte_coverage})
    CHECK(id_of_fault(image(ir) + image(flags)) == "mixed-images");
  CHECK(id_of_fault(image(ir) + image(ir | instr::flag::context_sensitive)) == "none");
  MergeOptions skipping;
  skipping.failure_policy.max_files = 1;
  CHECK(merge_files({image(0) + image(ir), image(ir)}, skipping).output == merge_files({image(ir)}).output);
}

}  // namespace
}  // namespace profuse::testing
