#include "formats/memprof/raw.h"

#include "tests/support/check.h"
#include "tests/support/heap_builder.h"

namespace profuse::testing {
namespace {

using namespace memprof;

TEST_CASE("each raw version's blocks, histograms and stacks are read") {
  for (const u64 version : {3, 4, 5}) {
    const std::string bytes = raw_dump(version, {{1, 2}, {3}}) + raw_dump(version, {}, "other");
    const std::vector<Dump> dumps = read_raw(bytes);
    REQUIRE(dumps.size() == 2);
    CHECK(dumps[1].segments.at(0).build_id == "other");
    const RawContext& context = dumps[0].contexts.at(1);
    CHECK(load<u64>(context.addresses.data()) == 3);
    CHECK(static_cast<u64>(dumps[0].block_of(context).values[field::total_lifetime_density]) == 23);
    CHECK(dumps[0].histogram_of(context) ==
          std::array<std::vector<u64>, 3>{{{}, {7, 0x1800}, {7, 4096}}}.at(version - 3));
  }
}

TEST_CASE("a fault in a raw dump is given with its offset") {
  const std::string good = raw_dump(5, {{1, 2}});
  const auto fault = [](const std::string& bytes) { return error_of([&] { read_raw(bytes); }); };
  const auto with = [&](size_t offset, u64 word) {
    std::string bytes = good;
    store<u64>(&bytes[offset], word);
    return bytes;
  };
  CHECK(fault(good) == "no error");
  CHECK(fault(with(8, 2)) == Has("version 2 carries no build id"));
  CHECK(fault(with(8, 6)) == Has("unknown MemProf raw version 6"));
  CHECK(fault(with(16, 0)) == Has("offset 0x10: a dump's total size is 0"));
  CHECK(fault(with(16, 1U << 30U)) == Has("truncated file"));
  CHECK(fault(with(40, 1U << 30U)) == Has("offset 0x28: the offset 0x40000000 is out of order, or outside"));
  CHECK(fault(with(48, u64{1} << 60U)) == Has("are needed for the segments"));
  CHECK(fault(with(80, 33)) == Has("offset 0x50: a build id has 33 bytes"));
  CHECK(fault(with(120, u64{1} << 60U)) == Has("are needed for the blocks"));
  CHECK(fault(with(128, 5)) == Has("offset 0x80: a block has the stack id 5"));
  CHECK(fault(with(good.size() - 24, 3)) == Has("are needed for a stack"));
  CHECK(fault(good + with(0, 0)) == Has("after the last dump do not start with MemProf's magic"));
}

TEST_CASE("one stack id for two different stacks is refused") {
  std::string bytes = raw_dump(5, {{1}, {2}});
  store<u64>(&bytes[bytes.size() - 3 * sizeof(u64)], 0);
  CHECK(error_of([&] { read_raw(bytes); }) == Has("two different stacks have the id 0"));
}

}  // namespace
}  // namespace profuse::testing
