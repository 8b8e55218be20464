#include "formats/common/gcov_magic.h"

#include "formats/sample/gcov.h"
#include "tests/support/check.h"

namespace profuse::testing {
namespace {

TEST_CASE("a file with GCC's magic number is either a .gcda file or an AutoFDO profile") {
  using namespace std::string_literals;
  const std::string stamp = "\0\0\0\0"s;
  for (const auto& [bytes, is_counters] : {std::pair{"adcg*22B" + stamp + "\0\0\0\xaa"s, true},
                                           {"gcdaB13 " + stamp, true},
                                           {"adcg*704" + stamp + "\0\0\0\1"s, true},
                                           {"gcda407*" + stamp + "\xa3\0\0\0"s, true},
                                           {"adcg*704" + stamp + "\0\0\0\xaa"s, false},
                                           {"adcg*704" + stamp + "\0\0\0\xa8"s, false},
                                           {"adcg\2\0\0\0"s + stamp + "\0\0\0\1"s, false}}) {
    INFO(to_hex(bytes));
    CHECK(is_gcda(bytes) == is_counters);
    CHECK(sample::gcov::looks_like(bytes) != is_counters);
  }
}

}  // namespace
}  // namespace profuse::testing
