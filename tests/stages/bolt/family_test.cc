#include "tests/support/bolt_builder.h"
#include "tests/support/check.h"

namespace profuse::testing {
namespace {

TEST_CASE("fdata and YAML do not mix") {
  const Outcome outcome = merge_files({bolt_yaml(function_with("")), std::string("1 f 0 1 f 1 0 1\n")});
  CHECK(outcome.output.empty());
  CHECK(outcome.said == Has("only the binary relates the two"));
}

}  // namespace
}  // namespace profuse::testing
