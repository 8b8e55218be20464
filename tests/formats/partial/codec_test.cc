#include "formats/partial/codec.h"

#include "tests/support/check.h"

namespace profuse::testing {
namespace {

TEST_CASE("values are stored as the header of codec.h says") {
  const std::map<std::string, std::array<u32, 2>> map = {{"ab", {1, 300}}};
  const u128 wide = u128{2} << 64U | 5U;
  partial::Encoder out;
  out(map, wide, true);
  const std::string bytes = out.take();
  CHECK(to_hex(bytes) == "0102616201ac02050201");

  partial::Decoder in(bytes);
  CHECK(in.read<std::remove_const_t<decltype(map)>>() == map);
  const bool is_same = in.read<u128>() == wide;
  CHECK(is_same);
}

TEST_CASE("a stored number or length that does not fit is refused") {
  CHECK(error_of([] { partial::Decoder("\xac\x02").read<u8>(); }) == Has("a number that is too large"));
  CHECK(error_of([] {
          partial::Decoder(
              "\x05"
              "abc")
              .read<std::string>();
        }) == Has("a string"));
}

}  // namespace
}  // namespace profuse::testing
