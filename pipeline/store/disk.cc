#include "pipeline/store/disk.h"

#include <algorithm>
#include <cstdio>
#include <random>

#include <fcntl.h>
#include <sys/file.h>

#include "stages/write/output.h"

namespace profuse::diag {
constexpr Diagnostic cannot_collect{
    "cannot-collect", "nothing is lost; the next `profuse collect` goes on where this one stopped"};
}  // namespace profuse::diag

namespace profuse::collect {

namespace fs = std::filesystem;

Error cannot(std::string_view action, const Path& path, int code) {
  return {diag::cannot_collect, "{}: cannot {}: {}", path.native(), action, describe_errno(code)};
}

u64 random_number() {
  std::random_device random;
  return u64{random()} << 32U | random();
}

std::vector<Path> entries_of(const Path& directory) {
  const auto [entries, failure] = read_directory(directory);
  if (failure != 0 && !is_missing(failure)) throw cannot("list it", directory, failure);
  std::vector<Path> paths(entries.size());
  std::ranges::transform(entries, paths.begin(), &DirectoryEntry::path);
  return paths;
}

std::optional<struct stat> link_status(const Path& path) {
  struct stat status{};
  if (::lstat(path.c_str(), &status) == 0) return status;
  if (is_missing(errno)) return std::nullopt;
  throw cannot("examine it", path, errno);
}

void remove_tree(const Path& path) {
  std::error_code failure;
  fs::remove_all(path, failure);
  if (failure) throw cannot("remove it", path, failure.value());
}

void remove_if_empty(const Path& directory) {
  for (const Path& path : entries_of(directory)) {
    if (!fs::is_symlink(path)) remove_if_empty(path);
  }
  ::rmdir(directory.c_str());
}

Descriptor try_lock(const Path& directory) {
  Descriptor file(::open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (file.is_open() && ::flock(file.number(), LOCK_EX | LOCK_NB) == 0) return file;
  if (errno == EWOULDBLOCK || is_missing(errno)) return Descriptor();
  throw cannot("lock it", directory, errno);
}

void Changes::make_directories(const Path& directory) {
  if (directory.empty() || ::access(directory.c_str(), F_OK) == 0) return;
  make_directories(directory.parent_path());
  if (::mkdir(directory.c_str(), ACCESSPERMS) != 0 && errno != EEXIST)
    throw cannot("make it", directory, errno);
  note(directory);
}

// NFS cannot refuse to replace a file, so there the name is checked first.
int Changes::move(const Path& from, const Path& to) {
  make_directories(to.parent_path());
  if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) != 0) {
    if (errno != EINVAL) return errno;
    if (link_status(to)) return EEXIST;
    if (::rename(from.c_str(), to.c_str()) != 0) return errno;
  }
  note(from);
  note(to);
  return 0;
}

void Changes::duplicate(const Path& from, const Path& to) {
  make_directories(to.parent_path());
  remove_tree(to);
  note(to);
  if (::link(from.c_str(), to.c_str()) == 0) return;
  std::error_code failure;
  if (!fs::copy_file(from, to, failure)) throw cannot("write it", to, failure.value());
  const Descriptor copy(::open(to.c_str(), O_RDONLY | O_CLOEXEC));
  if (::fsync(copy.number()) != 0) throw cannot("write it", to, errno);
}

void Changes::sync() {
  const std::set<Path> changed = std::exchange(directories_, {});
  if (const std::optional<Path> failed = sync_directories(changed)) throw cannot("sync it", *failed, errno);
}

}  // namespace profuse::collect
