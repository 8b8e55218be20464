#include "formats/common/grouping.h"

#include "tests/support/check.h"
#include "tests/support/random.h"

namespace profuse::testing {
namespace {

TEST_CASE("a sorted list with more appended comes out sorted") {
  Random random(3);
  for (const size_t sorted : {0, 64, 65, 500}) {
    for (const size_t appended : {0, 1, 700}) {
      std::vector<u64> items(sorted + appended);
      for (u64& item : items) item = random() % 300;
      std::ranges::sort(std::span(items).first(sorted));
      std::vector<u64> expected = items;
      std::ranges::sort(expected);
      sort_appended(items, std::less<>());
      CHECK((items == expected));
    }
  }
}

}  // namespace
}  // namespace profuse::testing
