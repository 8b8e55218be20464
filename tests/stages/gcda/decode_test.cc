#include "stages/gcda/decode.h"

#include "tests/support/check.h"

namespace profuse::testing {
namespace {

TEST_CASE("a path is made relative and plain, and is never unmangled") {
  CHECK(gcda::path_in_tree("/b//./sub/a.gcda") == "b/sub/a.gcda");
  CHECK(gcda::path_in_tree("#b#^#a..gcda") == "#b#^#a..gcda");
}

TEST_CASE("a path that could leave the output, or replace another kind of file, is refused") {
  const auto fault = [](const std::string& path) { return error_of([&] { gcda::path_in_tree(path); }); };
  CHECK(fault("b/../a.gcda") == Has("could leave the output"));
  CHECK(fault("/home/user/.profile") == Has("not that of a .gcda file"));
  CHECK(fault(std::string("a\0.gcda", 7)) != "no error");
  CHECK(fault(std::string(251, 'a') + ".gcda") == Has("too long"));
  CHECK(fault(std::string(250, 'a') + ".gcda") == "no error");
}

TEST_CASE("a text profile may start with the letters of a magic number") {
  for (const char* name : {"gcda_read", "gcdaB22x", "gcfn_parse", "adcg1234", "nfcg"}) {
    const std::string text = fmt::format("{}:10:1\n 1: 10\n", name);
    CHECK(merge_files({text}).report.succeeded);
  }
}

}  // namespace
}  // namespace profuse::testing
