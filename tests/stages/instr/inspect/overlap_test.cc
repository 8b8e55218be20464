#include "stages/instr/inspect/description.h"
#include "stages/instr/options.h"
#include "tests/support/check.h"

namespace profuse::testing {
namespace {

Inspection described(const std::string& records) {
  MergeOptions options;
  options.product = Product::inspection;
  options.of<instr::Options>().show.contents = Contents::description;
  return merge_files({":ir\n" + records}, options).report.inspection;
}

TEST_CASE("a description keeps the file's own order of records and values, which a merge forgets") {
  const Inspection file = described("g\n2\n1\n4\n1\n0\n1\n2\nrare:1\nusual:3\nf\n1\n2\n0\n0\ng\n2\n1\n5\n");
  const instr::Description& profile = *file.described_as<instr::Description>();
  REQUIRE(profile.records.size() == 3);
  CHECK(profile.records[1].name == "f");
  CHECK(profile.records[2].counts.front() == 5);
  CHECK(profile.directory().name_of(profile.records[0].values.front().value) == "rare");
}

}  // namespace
}  // namespace profuse::testing
