#include "stages/read/memory_gate.h"

#include <future>

#include "tests/support/check.h"

namespace profuse::testing {
namespace {

TEST_CASE("a file that needs more than is left waits for the one before it, and a lone file never waits") {
  WaitTotals waits;
  MemoryGate gate(10, 100, WaitTimer(waits));
  const auto waited = [&] { return waits.times().at(static_cast<size_t>(Wait::memory)).count() > 0; };
  MemoryGate::Lease first(gate);
  MemoryGate::Lease second(gate);
  first.grow(1000);
  second.grow(10);
  CHECK_FALSE(waited());

  std::promise<void> started;
  std::future<void> grown = std::async(std::launch::async, [&] {
    started.set_value();
    second.grow(1);
  });
  started.get_future().wait();
  CHECK(grown.wait_for(std::chrono::milliseconds(200)) == std::future_status::timeout);
  first.release();
  grown.get();
  CHECK(second.has_borrowed());
}

}  // namespace
}  // namespace profuse::testing
