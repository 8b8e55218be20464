#include "pipeline/lanes.h"

#include "tests/support/check.h"

namespace profuse::testing {
namespace {

TEST_CASE("a ticket is kept while there is no room for its file, and goes back once there is") {
  u64 room = 150;
  MemoryGate gate([&](u64 bytes) { return bytes <= room; });
  Lanes lanes(4, {}, gate, {}, {});
  lanes.expect(100);
  Lane* first = lanes.take();
  REQUIRE(first != nullptr);
  CHECK(lanes.take() == nullptr);
  CHECK(lanes.give_back(*first) == 1);

  room = 0;
  CHECK(lanes.take() == first);  // a lone file always goes ahead
  room = 200;
  CHECK(lanes.give_back(*first) == 2);
  CHECK(lanes.take() == first);
  CHECK(lanes.give_back(*first) == 1);
}

}  // namespace
}  // namespace profuse::testing
