#include "formats/common/delta.h"

#include "tests/support/check.h"
#include "tests/support/random.h"

namespace profuse::testing {
namespace {

TEST_CASE("a delta gives back a file of any length, and a damaged one stays within it") {
  Random random(1);
  std::string base(3000, '\0');
  std::ranges::generate(base, [&] { return static_cast<char>(random()); });
  delta::Decoder decoder;
  for (int round = 0; round < 200; ++round) {
    std::string file = base;
    file.resize(2500 + random() % 1000, 'x');
    for (u64 changes = random() % 20; changes > 0; --changes) ++file[random() % file.size()];
    delta::Encoder encoder(base, 7, file.size());
    for (size_t done = 0, step = 1 + random() % 999; done < file.size(); done += step)
      REQUIRE(encoder.add(file.substr(done, step)));
    std::string bytes = encoder.take();
    REQUIRE(delta::base_number_of(bytes) == 7);
    REQUIRE(decoder.apply(bytes, base) == file);
    bytes[random() % bytes.size()] = static_cast<char>(random());
    size_t size = 0;
    error_of([&] { size = decoder.apply(bytes, base).size(); });
    CHECK(size <= base.size() + bytes.size());
  }
  CHECK(!delta::Encoder(base, 7, 3000).add(std::string(3000, 'y')));
  CHECK(!delta::base_number_of(base));
}

}  // namespace
}  // namespace profuse::testing
