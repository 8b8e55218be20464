#include "tests/support/check.h"
#include "tests/support/sample_merge.h"

namespace profuse::testing {
namespace {

using sample::Encoding;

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
