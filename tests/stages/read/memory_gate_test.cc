#include "stages/read/memory_gate.h"

#include <future>
#include <thread>

#include "tests/support/check.h"
#include "tests/support/random.h"

namespace profuse::testing {
namespace {

bool is_within_100(u64 bytes) { return bytes <= 100; }

TEST_CASE("a file that needs more than is left waits for the one before it, and a lone file never waits") {
  WaitTotals waits;
  MemoryGate gate(is_within_100, WaitTimer(waits));
  MemoryGate::Lease first(gate);
  MemoryGate::Lease second(gate);
  std::promise<bool> shortage;
  second.on_shortage = [&](bool will_wait) { shortage.set_value(will_wait); };
  first.need(1000);
  CHECK(first.was_short());
  CHECK_FALSE(second.try_reserve(1));
  CHECK(waits.times().at(static_cast<size_t>(Wait::memory)).count() == 0);

  std::future<void> grown = std::async(std::launch::async, [&] { second.need(1); });
  CHECK(shortage.get_future().get());
  CHECK(grown.wait_for(std::chrono::milliseconds(200)) == std::future_status::timeout);
  first.release();
  grown.get();
  CHECK(first.try_reserve(99));
  CHECK_FALSE(gate.could_reserve(1));
}

TEST_CASE("room that is only set aside keeps nobody waiting") {
  MemoryGate gate(is_within_100);
  MemoryGate::Lease waiting_for_an_archive(gate);
  MemoryGate::Lease reading_the_archive(gate);
  CHECK(waiting_for_an_archive.try_reserve(100));
  reading_the_archive.need(50);
  CHECK(reading_the_archive.needed() == 50);
}

// Half of the files start under one lock, as the members of an archive do.
TEST_CASE("files that grow in steps never deadlock, and only one at a time goes ahead without room") {
  MemoryGate gate(is_within_100);
  std::mutex archive;
  std::atomic<int> too_large = 0;
  std::atomic<int> overlaps = 0;
  std::atomic<int> finished = 0;
  const auto run = [&](u64 seed) {
    Random random(seed);
    MemoryGate::Lease lease(gate);
    for (int file = 0; file < 300; ++file, ++finished) {
      lease.try_reserve(random() % 40);
      {
        std::unique_lock held(archive, std::defer_lock);
        if (random() % 2 == 0) held.lock();
        lease.need(random() % 30);
      }
      for (u64 steps = random() % 4; steps > 0; --steps) lease.need(lease.needed() + random() % 60);
      if (lease.needed() > 100) {
        overlaps += too_large++;
        std::this_thread::yield();
        --too_large;
      }
      lease.release();
    }
  };
  {
    std::vector<std::jthread> threads;
    threads.reserve(8);
    for (u64 seed = 0; seed < 8; ++seed) threads.emplace_back(run, seed);
  }
  CHECK(finished == 2400);
  CHECK(overlaps == 0);
  CHECK(gate.could_reserve(100));
}

}  // namespace
}  // namespace profuse::testing
