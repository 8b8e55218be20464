#include "stages/common/path_prefixes.h"

#include "tests/support/check.h"

namespace profuse::testing {
namespace {

TEST_CASE("a prefix matches whole components, in the spelling of Unix or of Windows") {
  CHECK(map_path("/a/b.c", {{"/a", "src"}}) == "src/b.c");
  CHECK(map_path("/ab/c.c", {{"/a", "src"}}) == "/ab/c.c");
  CHECK(map_path("/a", {{"/a/", "src"}}) == "/a");
  CHECK(map_path(R"(/a/odd\name.c)", {{"/a", "/src"}}) == R"(/src/odd\name.c)");
  CHECK(map_path(R"(C:\a\b\c.c)", {{R"(C:\a\)", R"(D:\x)"}}) == R"(D:\x\b\c.c)");
  CHECK(map_path(R"(C:\a\b\c.c)", {{R"(C:\a)", "src/"}}) == "src/b/c.c");
  CHECK(map_path(R"(C:\a\b\c.c)", {{R"(C:\a)", ""}}) == "b/c.c");
}

}  // namespace
}  // namespace profuse::testing
