#include "tests/support/check.h"
#include "tests/support/sample_merge.h"

namespace profuse::testing {
namespace {

using sample::Encoding;

TEST_CASE("version 104 is read like 103") {
  const std::string text = "f:3:1\n 1: 1 g:1\n 2: g:2\n  1: 2\n";
  for (const Encoding encoding : {Encoding::raw_binary, Encoding::extbinary}) {
    std::string file = merge_files({text}, writing(encoding)).output;
    file[sample::binary::raw_magic.size()] = 104;
    CHECK(as_text({file}) == text);
  }
}

TEST_CASE("a version or a flag that is not known is refused by name") {
  const std::string good = as_extbinary("f:1:1\n 1: 1\n");
  const auto with = [&](size_t offset, char byte) {
    return merge_files({std::string(good).replace(offset, 1, 1, byte)}).said;
  };
  CHECK(with(0, '\x82') == Has("compact encoding"));
  CHECK(with(9, 105) == Has("version 105"));
  CHECK(with(9, 102) != Has("newer"));
  CHECK(with(18 + 32 + 12, 8) ==
        Has("the names section has the unsupported flag 0x800000000 (indexed names)"));
}

TEST_CASE("a discriminator of more than 32 bits is refused") {
  const std::string text = "f:1:1\n 1.4294967295: 1\n";
  const std::string good = merge_files({text}, writing(Encoding::raw_binary)).output;
  CHECK(as_text({good}) == text);
  CHECK(merge_files({replaced(good, "\xff\xff\xff\xff\x0f", "\xff\xff\xff\xff\x1f")}).said ==
        Has("is out of range"));
}

}  // namespace
}  // namespace profuse::testing
