#include "stages/common/decode_cache.h"

#include "tests/support/check.h"

namespace profuse::testing {
namespace {

constexpr u64 mebibyte = u64{1} << 20U;

struct Weighed : Cacheable {
  Weighed(u64 all, u64 extra) : bytes(all), surplus_bytes(extra) {}
  [[nodiscard]] u64 memory() const { return bytes; }
  [[nodiscard]] u64 surplus() const { return surplus_bytes; }

  u64 bytes;
  u64 surplus_bytes;
};

// Returns how many decodings it takes to ask for each of `keys` keys in turn, `rounds` times.
u64 decodings(u64 budget, u64 keys, u64 rounds, u64 memory, u64 surplus) {
  DecodeCache<Weighed> cache(budget);
  u64 count = 0;
  for (u64 i = 0; i < keys * rounds; ++i) {
    cache.find_or_decode(
        i % keys, [](const Weighed& /*value*/) { return true; },
        [&] {
          ++count;
          return std::make_shared<const Weighed>(memory, surplus);
        });
  }
  return count;
}

TEST_CASE("the newest value stays however large it is, unless the budget is 0") {
  CHECK(decodings(mebibyte, 1, 6, 900 * mebibyte, 900 * mebibyte) == 1);
  CHECK(decodings(mebibyte, 2, 6, 900 * mebibyte, 0) == 12);
  CHECK(decodings(0, 1, 6, 1, 0) == 6);
}

TEST_CASE("values with no surplus stay up to the budget") {
  CHECK(decodings(saturated, 100, 10, mebibyte, 0) == 100);
}

TEST_CASE("a surplus stays only once its value has kept coming back") {
  CHECK(decodings(saturated, 100, 2, mebibyte, mebibyte) == 200);
  CHECK(decodings(saturated, 100, 30, mebibyte, mebibyte) <= 300);
}

}  // namespace
}  // namespace profuse::testing
