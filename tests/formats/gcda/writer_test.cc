#include "formats/gcda/writer.h"

#include "formats/gcda/reader.h"
#include "tests/support/check.h"
#include "tests/support/gcda_builder.h"

namespace profuse::testing {
namespace {

std::string written_again(const std::string& bytes) {
  gcda::Object object;
  gcda::read(bytes, object);
  return to_hex(gcda::write(std::move(object)).bytes);
}

TEST_CASE("each producer's layout is written back as it came") {
  for (const std::string& file : {
           gcda_of("A95*", 0, {0, 0}),
           gcda_of("B04*", 0, {0, 0}),
           GcdaBuilder("B13*")
               .summary()
               .placeholder()
               .function()
               .zeros(0, 2)
               .record(3, {})
               .placeholder()
               .end(),
           GcdaBuilder("B62*", 7, std::endian::big)
               .summary()
               .function()
               .record(0, {1, 0})
               .record(9, {-1})
               .end(),
           GcdaBuilder("B11*").function().record(0, {0, 0}).summary(2, 0).end(2),
           GcdaBuilder("B11*").summary(2, 0).end(2),
           GcdaBuilder("408*").function().record(0, {0}).words({0xa3000000, 3, 0, 0, 2}).end(2),
           GcdaBuilder("408*").words({0xa3000000, 3, 0, 0, 2}).end(2),
       })
    CHECK(written_again(file) == to_hex(file));
}

TEST_CASE("a kernel's file gets a summary, in a layout that its compiler's tools read") {
  const auto bare = [](const char* version) { return GcdaBuilder(version).function().record(0, {0}).end(0); };
  CHECK(written_again(bare("B22*")) == to_hex(GcdaBuilder().summary(0, 0).function().zeros(0, 1).end()));
  CHECK(written_again(bare("B11*")) ==
        to_hex(GcdaBuilder("B11*").function().record(0, {0}).summary(0, 0).end(2)));
}

TEST_CASE("values are sorted by count and then by signed value") {
  CHECK(written_again(gcda_of("B22*", 3, {9, 4, -1, 2, 7, 0, 5, 2, 6, 3})) ==
        to_hex(gcda_of("B22*", 3, {9, 3, 6, 3, 5, 2, -1, 2})));
}

}  // namespace
}  // namespace profuse::testing
