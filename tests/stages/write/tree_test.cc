#include "stages/write/tree.h"

#include "stages/write/output.h"
#include "tests/support/check.h"

namespace profuse::testing {
namespace {

TEST_CASE("a tree replaces its own files and no others") {
  const Scratch scratch;
  scratch.write("out/a", "old");
  scratch.write("out/other", "kept");
  std::filesystem::permissions(scratch.path("out/a"), std::filesystem::perms::owner_read);
  std::atomic<bool> is_written = false;
  TreeOutput(scratch.path("out"), {{"a", {"n", "ew"}}, {"deep/b", {"b"}}}).commit(is_written);
  CHECK(is_written);
  CHECK(std::filesystem::status(scratch.path("out/a")).permissions() == std::filesystem::perms::owner_read);
  CHECK(read_file(scratch.path("out/a")) == "new");
  CHECK(read_file(scratch.path("out/deep/b")) == "b");
  CHECK(read_file(scratch.path("out/other")) == "kept");
  CHECK(std::ranges::distance(std::filesystem::directory_iterator(scratch.path("out"))) == 3);
}

TEST_CASE("if one file of a tree cannot be written, none is replaced") {
  const Scratch scratch;
  scratch.write("out/a", "old");
  scratch.write("out/directory/file", "kept");
  std::atomic<bool> is_written = false;
  for (const std::string& path : {scratch.path("z"), std::string("b/../../z"), std::string("directory"),
                                  std::string("directory/file/z")}) {
    INFO(path);
    CHECK(error_of([&] {
            TreeOutput(scratch.path("out"), {{"a", {"new"}}, {path, {"z"}}}).commit(is_written);
          }) != "no error");
    CHECK(read_file(scratch.path("out/a")) == "old");
    CHECK(std::ranges::distance(std::filesystem::recursive_directory_iterator(scratch.path())) == 4);
  }
  CHECK(error_of([&] {
          TreeOutput(scratch.path("out"), {{"b", {"b"}}, {"b/c", {"c"}}}).commit(is_written);
        }).ends_with("Not a directory"));
  CHECK_FALSE(std::filesystem::exists(scratch.path("out/b")));
  CHECK_FALSE(is_written);
}

TEST_CASE("a tree may have more files and directories than are synced singly") {
  const Scratch scratch;
  Tree tree;
  for (size_t i = 0; i <= most_synced_singly; ++i) tree[fmt::format("{}/a", i)] = {std::to_string(i)};
  std::atomic<bool> is_written = false;
  for (int round = 0; round < 2; ++round) TreeOutput(scratch.path(), tree).commit(is_written);
  CHECK(read_file(scratch.path("77/a")) == "77");
  CHECK(std::ranges::distance(std::filesystem::recursive_directory_iterator(scratch.path())) ==
        2 * std::ssize(tree));
}

TEST_CASE("a link may lead within the root, but not out of it or to another file of the tree") {
  const Scratch scratch;
  scratch.write("out/real/kept", "kept");
  scratch.write("outside/a", "kept");
  std::filesystem::create_directory_symlink("real", scratch.path("out/alias"));
  std::filesystem::create_directory_symlink("../outside", scratch.path("out/away"));
  std::filesystem::create_symlink("../outside/a", scratch.path("out/a"));
  std::atomic<bool> is_written = false;
  const auto fault = [&](const Tree& tree) {
    return error_of([&] { TreeOutput(scratch.path("out"), tree).commit(is_written); });
  };
  CHECK(fault({{"away/new/a", {"x"}}}) == Has("leads 'away/new/a' out of this directory"));
  CHECK(fault({{"alias/a", {"x"}}, {"real/a", {"y"}}}) == Has("makes one file of 'alias/a' and 'real/a'"));
  CHECK(fault({{"a", {"x"}}, {"alias/a", {"x"}}, {"real/a", {"x"}}}) == "no error");
  CHECK(read_file(scratch.path("out/real/a")) == "x");
  CHECK(read_file(scratch.path("outside/a")) == "kept");
  CHECK(std::ranges::distance(std::filesystem::recursive_directory_iterator(scratch.path())) == 9);
}

}  // namespace
}  // namespace profuse::testing
