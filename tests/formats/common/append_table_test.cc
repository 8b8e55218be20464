#include "formats/common/append_table.h"

#include "tests/support/check.h"

namespace profuse::testing {
namespace {

TEST_CASE("a snapshot finds exactly the items that it was made with, however the table grows") {
  const auto hash_of = [](u64 item) { return item / 3 * 0x9e3779b97f4a7c15; };  // three share each hash
  AppendTable<u64> table;
  std::vector<AppendTable<u64>> snapshots;
  for (u64 item = 0; item < 200; ++item) {
    snapshots.push_back(table);
    table.add(item, item % 10 != 9 ? std::optional(hash_of(item)) : std::nullopt);
  }
  u64 wrong = 0;
  for (const AppendTable<u64>& snapshot : snapshots) {
    for (u64 item = 0; item < 200; ++item) {
      const std::optional<u32> found = snapshot.find(hash_of(item), [&](u64 held) { return held == item; });
      const bool is_right = item < snapshot.size() && item % 10 != 9 ? found == item : !found;
      wrong += is_right ? 0 : 1;
    }
  }
  CHECK(wrong == 0);
  CHECK(snapshots[50].items().back() == 49);
}

}  // namespace
}  // namespace profuse::testing
