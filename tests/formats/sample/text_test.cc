#include "tests/support/check.h"
#include "tests/support/sample_merge.h"

namespace profuse::testing {
namespace {

TEST_CASE("sample text is read as people write it") {
  CHECK(as_text({std::string("\xef\xbb\xbf# note\r\n\r\nop <a::b>:7:1  \r\n    3.0:  4   a::b<c *>:3  d:2 "
                             "\r\n  # more\r\n !Flat\r\n")}) ==
        "op <a::b>:7:1\n 3: 4 a::b<c *>:3 d:2\n !Flat\n");
  for (const char* line : {"\t1: 4", " 1:4", " -1: 4", " 1.4294967296: 4", " 1: 18446744073709551616",
                           " 1: 4 g", " 1: 4 # note", " !Odd: 1"}) {
    CHECK(merge_files({fmt::format("f:1:1\n{}\n", line)}).said == Has("line 2: "));
  }
}

}  // namespace
}  // namespace profuse::testing
