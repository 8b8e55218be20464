#include "stages/write/tree.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "formats/common/error.h"
#include "stages/write/output.h"

namespace profuse::diag {
constexpr Diagnostic tree_to_stream{"tree-to-stream", "name a directory with -o"};
constexpr Diagnostic path_leaves_output{"path-leaves-output", "give the input a plain relative path"};
}  // namespace profuse::diag

namespace profuse {
namespace {

namespace fs = std::filesystem;

bool stays_below_root(const fs::path& path) {
  return path.is_relative() && path.has_filename() && std::find(path.begin(), path.end(), "..") == path.end();
}

void check_file(const fs::path& root, const fs::path& path, const Tree& tree) {
  if (!stays_below_root(path)) {
    throw Error(diag::path_leaves_output, "{}: '{}' is not the path of a file in this directory",
                root.string(), path.string());
  }
  std::error_code failure;
  if (fs::is_directory(root / path, failure)) throw cannot_write(root / path, EISDIR);
  if (failure && failure.value() != ENOENT) throw cannot_write(root / path, failure.value());
  for (fs::path above = path.parent_path(); !above.empty(); above = above.parent_path()) {
    if (tree.contains(above)) throw cannot_write(root / path, ENOTDIR);
  }
}

// Prepares the files in `staging`, which must be on the root's file system, and then moves them into place.
void stage_and_rename(const fs::path& root, const fs::path& staging, const Tree& tree) {
  size_t number = 0;
  for (const auto& [path, pieces] : tree) {
    const fs::path staged = staging / std::to_string(number++);
    Output(staged).commit(pieces);
    if (const fs::file_status old = fs::symlink_status(root / path); fs::is_regular_file(old))
      fs::permissions(staged, old.permissions() & fs::perms::all);
  }
  for (const auto& [path, pieces] : tree) fs::create_directories((root / path).parent_path());
  number = 0;
  for (const auto& [path, pieces] : tree) fs::rename(staging / std::to_string(number++), root / path);
}

}  // namespace

void check_tree(const std::string& root, const Tree& tree) {
  if (is_inherited(root))
    throw Error(diag::tree_to_stream, "the output is a tree of files, and cannot go to a stream");
  for (const auto& [path, pieces] : tree) check_file(root, path, tree);
}

void write_tree(const std::string& root, const Tree& tree, std::atomic<bool>& is_written) try {
  check_tree(root, tree);
  const std::unique_lock signals_wait = Output::delay_abandoning();
  fs::create_directories(root);
  std::string staging = root + "/.profuse-XXXXXX";
  if (::mkdtemp(staging.data()) == nullptr)
    throw fs::filesystem_error("", root, {errno, std::generic_category()});
  std::error_code ignored;
  try {
    stage_and_rename(root, staging, tree);
  } catch (...) {
    fs::remove_all(staging, ignored);
    throw;
  }
  fs::remove(staging, ignored);
  is_written = true;
} catch (const fs::filesystem_error& error) {
  throw cannot_write(error.path2().empty() ? error.path1() : error.path2(), error.code().value());
}

}  // namespace profuse
