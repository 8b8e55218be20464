#include "stages/sample/partial.h"

#include "tests/support/check.h"

namespace profuse::testing {
namespace {

TEST_CASE("a flat mark just past a payload's functions is refused") {
  const sample::Symbol symbol{"f"};
  sample::Merged merged;
  merged.functions.push_back({{.symbol = &symbol}, {}, 0, {}, true});
  merged.extras.encodings[sample::Encoding::text] = 0;
  std::string bytes = joined(sample::write_payload(merged));
  sample::SymbolPool pool;
  CHECK(sample::read_payload(bytes, {}, pool).functions.at(0).is_flat);
  bytes.back() = 1;
  CHECK(error_of([&] { sample::read_payload(bytes, {}, pool); }) == Has("a mark for no function"));
}

}  // namespace
}  // namespace profuse::testing
