#include "stages/instr/options.h"
#include "tests/support/check.h"

namespace profuse::testing {
namespace {

TEST_CASE("a listing keeps the file's own order of records and values, which a merge forgets") {
  MergeOptions options;
  options.product = Product::inspection;
  options.inspect.all_functions = true;
  options.of<instr::Options>().show.listing = {.counts = true, .call_targets = true};
  const auto listing = [&](const std::string& records) {
    return merge_files({":ir\n" + records}, options).report.inspection.listing;
  };
  const std::string f = "f\n1\n2\n0\n0\n";
  const std::string g = "g\n2\n1\n4\n1\n0\n1\n2\nrare:1\nusual:3\n";
  const std::string text = listing(f + g);
  CHECK(text == Has("Counters: 2\n    Indirect Call Site Count: 0\n    Block counts: [0, 0]\n"));
  CHECK(text == Has("\t[  0, rare,          1 ] (25.00%)\n\t[  0, usual,          3 ] (75.00%)\n"));
  CHECK(text.find("  f:") < text.find("  g:"));
  CHECK(listing(g + f).find("  g:") < listing(g + f).find("  f:"));
}

}  // namespace
}  // namespace profuse::testing
