#include "stages/common/option_values.h"

#include "tests/support/check.h"

namespace profuse::testing {
namespace {

TEST_CASE("a choice is found by name, and a wrong one is told the names") {
  const auto choose = [](std::string_view text) {
    return parse_choice<int>(text, {{"keep", 7}, {"fold", 9}});
  };
  CHECK(choose("fold") == 9);
  const std::string error = error_of([&] { choose("drop"); });
  for (const char* name : {"drop", "keep", "fold"}) CHECK(error == Has(name));
}

}  // namespace
}  // namespace profuse::testing
