#include "stages/bolt/options.h"
#include "tests/support/check.h"

namespace profuse::testing {
namespace {

TEST_CASE("a last fdata line that is cut short is dropped only on request") {
  const std::string cut = "1 f 0 1 g 0 0 1\n1 f 0 1 g 0";
  CHECK(merge_files({cut}).said == Has("line 2: "));
  MergeOptions options;
  options.of<bolt::Options>().drops_cut_fdata_line = true;
  CHECK(merge_files({cut}, options).output == "1 f 0 1 g 0 0 1\n");
}

}  // namespace
}  // namespace profuse::testing
