#include "stages/instr/partial.h"

#include "stages/instr/options.h"
#include "tests/support/check.h"
#include "tests/support/instr_stages.h"

namespace profuse::testing {
namespace {

using namespace instr;

std::string partial_of(const std::vector<Weighted>& files) {
  MergeOptions options;
  options.product = Product::partial;
  return merge_files(files, options).output;
}

TEST_CASE("the weight of a partial merge leaves a function's mark as warm") {
  const std::string warm = fmt::format(":ir\nf\n1\n2\n{}\n0\n", saturated - 1);
  CHECK(merge_files({{partial_of({warm}), 3}}).output == merge_files({warm}).output);
}

TEST_CASE("the weight of a partial merge reaches the traces of its raw profiles") {
  const std::string raw =
      raw_image({.functions = {{.name = "f", .counts = {5, 1}}}, .flags = flag::ir | flag::temporal});
  MergeOptions options;
  options.of<Options>().emit.as_text = true;
  const std::string flat = merge_files({{raw, 6}}, options).output;
  CHECK(flat == Has("6\nf,"));
  CHECK(merge_files({{partial_of({{raw, 2}}), 3}}, options).output == flat);
}

TEST_CASE("a payload with a value just past its record's sites is refused") {
  const Name name{md5_hash("f"), "f"};
  const auto fault_with = [&](u16 site) {
    Merged merged;
    merged.parts = {
        {Record{.name = &name, .counts = {1}, .values = {{{memory_size, site}, 8, 1}}, .sites = {0, 2, 0}}}};
    NamePool names;
    return error_of([&] { read_payload(joined(write_payload(merged, {})), names); });
  };
  CHECK(fault_with(1) == "no error");
  CHECK(fault_with(2) == Has("a record that contradicts itself"));
}

}  // namespace
}  // namespace profuse::testing
