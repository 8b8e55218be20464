#include "stages/merge/indexed_list.h"

#include <numeric>

#include "tests/support/check.h"

namespace profuse::testing {
namespace {

TEST_CASE("an indexed list keeps items apart whose hashes collide") {
  IndexedList<u32> list;
  std::vector<u32> items(100);
  std::iota(items.begin(), items.end(), 0);
  for (int round = 0; round < 2; ++round) {
    for (const u32 item : items) {
      const auto [number, is_new] = list.find_or_add(item / 4, [&](u32 held) { return held == item; });
      REQUIRE((number == item && is_new == (round == 0)));
      list[number] = item;
    }
  }
  CHECK((list.take() == items));
  CHECK(list.take().empty());
}

}  // namespace
}  // namespace profuse::testing
