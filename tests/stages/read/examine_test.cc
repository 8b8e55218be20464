#include "stages/read/examine.h"

#include "tests/support/check.h"

namespace profuse::testing {
namespace {

TEST_CASE("each path is visited in order with what was found there, over several rounds") {
  const Scratch scratch;
  scratch.write("directory/b", "");
  scratch.write("directory/a", "");
  scratch.write("file", "12345");
  const std::vector<std::string> paths = {scratch.path("directory"), scratch.path("file"),
                                          scratch.path("missing")};
  const std::vector<std::string> expected = {"a", "5 bytes", "nothing", "nothing", "nothing"};
  constexpr size_t count = 2500;
  size_t visited = 0;
  for_each_examined(
      count, [&](size_t i) { return i % 5 < paths.size() ? &paths[i % 5] : nullptr; },
      [&](size_t i, const Examined& examined) {
        std::string found = examined.status ? fmt::format("{} bytes", examined.status->st_size) : "nothing";
        if (examined.entries.size() == 2) found = examined.entries.front().path.substr(paths[0].size() + 1);
        REQUIRE(std::pair(i, found) == std::pair(visited++, expected[i % 5]));
      });
  CHECK(visited == count);
}

TEST_CASE("a directory behind a link is not read") {
  const Scratch scratch;
  scratch.write("directory/a", "");
  const std::string link = scratch.path("link");
  std::filesystem::create_directory_symlink("directory", link);
  Examined examined;
  for_each_examined(
      1, [&](size_t /*i*/) { return &link; },
      [&](size_t /*i*/, Examined found) { examined = std::move(found); });
  CHECK((examined.is_link && examined.status && S_ISDIR(examined.status->st_mode)));
  CHECK(examined.entries.empty());
}

}  // namespace
}  // namespace profuse::testing
