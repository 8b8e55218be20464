#include "formats/common/counts.h"
#include "formats/common/name.h"
#include "formats/common/reader.h"
#include "formats/common/summary.h"
#include "formats/common/text.h"
#include "formats/common/zlib.h"
#include "tests/support/check.h"
#include "tests/support/random.h"

namespace profuse::testing {
namespace {

TEST_CASE("a name hashes as LLVM hashes it") { CHECK(md5_hash("main") == 0xdb956436e78dd5fa); }

TEST_CASE("count arithmetic sticks at the top") {
  CHECK(saturating_add(saturated - 1, 1) == saturated);
  CHECK(saturating_add(saturated - 1, 2) == saturated);
  CHECK(saturating_multiply(u64{1} << 32U, u64{1} << 32U) == saturated);
  CHECK(saturating_multiply(u64{1} << 31U, u64{1} << 32U) == u64{1} << 63U);
}

TEST_CASE("a reader says where it ran out, and whether the file or a part did") {
  Reader file("0123456789");
  const std::string_view part = file.bytes(6, "the part");
  CHECK(error_of([&] { file.read<u64>("the count"); }) ==
        "offset 0x6: truncated file: 8 bytes are needed for the count, but only 4 remain");
  CHECK(error_of([&] { file.within(part.substr(3), "the part").read<u32>("the size"); }) ==
        "offset 0x3: 4 bytes are needed for the size, but only 3 remain in the part");
}

TEST_CASE("an array whose size overflows 64 bits is refused") {
  CHECK(error_of([] { Reader("12345678").array(u64{1} << 61U, 8, "the counters"); }) ==
        Has("18446744073709551616 bytes are needed"));
}

TEST_CASE("ULEB128 numbers come back as written, and must fit") {
  for (const u64 number : {u64{0}, u64{127}, u64{128}, u64{624485}, saturated}) {
    Writer out;
    out.uleb128(number);
    const std::string bytes = out.take();
    CHECK(Reader(bytes).uleb128("it") == number);
  }
  CHECK(Reader("\xe5\x8e\x26").uleb128("it") == 624485);
  CHECK(error_of([] { Reader("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x02").uleb128("it"); }) ==
        Has("does not fit"));
}

TEST_CASE("cutoffs take whole groups of equal counts, largest first") {
  CountList counts;
  for (const u64 count : {1000, 300, 1000, 990, 700, 1000, 0}) counts.add(count);
  const Cutoffs cutoffs = counts.cutoffs();
  CHECK(cutoffs[0] == Cutoff{10'000, 1000, 3});
  CHECK(cutoffs[6] == Cutoff{600'000, 1000, 3});
  CHECK(cutoffs[7] == Cutoff{700'000, 990, 4});
  CHECK(cutoffs[9] == Cutoff{900'000, 700, 5});
  CHECK(cutoffs[15] == Cutoff{999'999, 300, 6});
  CHECK(counts.size() == 7);
}

TEST_CASE("cutoffs are those of the sorted counts") {
  Random random(1);
  for (const u64 widest : {1, 4, 12, 64}) {
    CountList counts;
    std::vector<u64> sorted(2000);
    for (u64& count : sorted) counts.add(count = random() >> (63 - random() % widest));
    std::ranges::sort(sorted, std::greater<>());
    for (const Cutoff& cutoff : counts.cutoffs()) {
      size_t taken = 0;
      for (u128 sum = 0; sum < counts.total() * cutoff.per_million / 1'000'000;) sum += sorted[taken++];
      while (taken < sorted.size() && sorted[taken] == sorted[taken - 1]) ++taken;
      CHECK(cutoff == Cutoff{cutoff.per_million, sorted[taken - 1], taken});
    }
  }
  CHECK(CountList().cutoffs().back() == Cutoff{999'999, 0, 0});
}

TEST_CASE("cutoffs stay true when the total passes 64 bits") {
  CountList counts;
  for (const u64 count : {saturated - 2, saturated - 2, u64{5}}) counts.add(count);
  CHECK(counts.cutoffs()[15] == Cutoff{999'999, saturated - 2, 2});
}

TEST_CASE("a zlib stream cannot make us allocate more than it could hold") {
  const std::string stream = zlib_deflate("names");
  MemoryBudget budget({.memory = 16});
  const auto inflate = [&](u64 size) {
    return std::string(ZlibStream(stream, size, {}, "the names", budget).inflate().view());
  };
  CHECK(inflate(5) == "names");
  CHECK(error_of([&] { inflate(u64{1} << 40U); }) == Has("cannot hold"));
  CHECK(error_of([&] { inflate(6); }) == Has("not a zlib stream of 6 bytes"));
  CHECK(error_of([&] { inflate(6); }) == Has("expand to more than 16 bytes"));
}

TEST_CASE("a UTF-8 byte-order mark is dropped and UTF-16 is named") {
  CHECK(without_byte_order_mark("\xef\xbb\xbfx") == "x");
  CHECK(error_of([] { without_byte_order_mark("\xff\xfex"); }) == Has("UTF-16"));
}

}  // namespace
}  // namespace profuse::testing
