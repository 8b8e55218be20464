#include "stages/write/output.h"

#include <array>
#include <cerrno>
#include <filesystem>
#include <mutex>
#include <random>
#include <tuple>

#include <fcntl.h>
#include <oneapi/tbb/task_arena.h>
#include <sys/resource.h>
#include <sys/xattr.h>

#include "formats/common/error.h"
#include "formats/common/text.h"
#include "stages/common/parallel.h"

namespace profuse {
namespace {

namespace fs = std::filesystem;

constexpr mode_t new_file_mode = 0666;  // before the umask

// The state that abandon_all needs. Outputs are written one at a time, so there is at most one temporary
// file.
struct Registry {
  std::recursive_mutex mutex;
  const char* temporary = nullptr;
};

Registry& registry() {
  static Registry all;
  return all;
}

// Paths such as /dev/stdout name a descriptor that the caller holds, whatever file lies behind it.
std::optional<int> inherited_descriptor(const std::string& path) {
  if (path == standard_stream || path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  for (const std::string_view directory : {"/dev/fd/", "/proc/self/fd/"}) {
    if (path.starts_with(directory))
      return parse_number<int>(std::string_view(path).substr(directory.size()));
  }
  return std::nullopt;
}

using DescriptorPath = std::array<char, 32>;

DescriptorPath path_of_descriptor(int number) noexcept {
  DescriptorPath path{};
  char* const end = path.data() + std::string_view("/proc/self/fd/").copy(path.data(), path.size());
  std::to_chars(end, &path.back(), number);
  return path;
}

// Opens a file with no name, which not even SIGKILL can leave behind. Returns a closed descriptor if the
// system cannot make such a file and name it later.
Descriptor open_nameless([[maybe_unused]] const char* directory) noexcept {
#ifdef O_TMPFILE
  Descriptor file(::open(directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, new_file_mode));
  if (file.is_open() && ::access(path_of_descriptor(file.number()).data(), F_OK) == 0) return file;
#endif
  return Descriptor();
}

// Returns whether an errno value means that the directory is read-only or sticky, or the file is a mount
// point.
bool forbids_replacing(int code) {
  return code == EACCES || code == EPERM || code == EROFS || code == EBUSY || code == EXDEV;
}

// Returns whether a sticky directory such as /tmp stops this user from replacing the file. Only the file's
// owner, the directory's owner and root may.
bool is_held_by_sticky_bit(const std::string& file, const std::string& directory) {
  const std::optional<struct stat> own = status_of_output(file);
  const std::optional<struct stat> above = status_of_output(directory);
  const uid_t user = ::geteuid();
  return own && above && (above->st_mode & S_ISVTX) != 0 && user != 0 && user != own->st_uid &&
         user != above->st_uid;
}

bool write_pieces(int file, const Pieces& pieces, bool will_sync) noexcept {
  constexpr size_t stretch = size_t{1} << 20U;
  size_t unsent = 0;
  for (const std::string& piece : pieces) {
    if (will_sync && unsent >= stretch) {
      start_writing_back(file);
      unsent = 0;
    }
    unsent += piece.size();
    if (!write_all(file, piece)) return false;
  }
  return true;
}

// One thread writes a round of pieces while the others make the next. Returns the number of bytes.
std::optional<u64> write_lazily(int file, const LazyPieces& lazy, bool will_sync) {
  constexpr u64 bytes_for_each_thread = u64{1} << 20U;
  const auto threads = static_cast<size_t>(tbb::this_task_arena::max_concurrency());
  u64 size = 0;
  Pieces made;
  for (size_t next = 0, wanted = 2 * threads; next < lazy.count || !made.empty();) {
    Pieces making(std::min(wanted, lazy.count - next));
    int code = 0;
    std::atomic<size_t> claimed = 0;
    parallel_for(std::min(threads, 1 + making.size()), [&](size_t task) {
      if (task == 0 && !write_pieces(file, made, false)) code = errno;
      if (task == 0 && will_sync && !made.empty()) start_writing_back(file);
      for (size_t i = claimed++; i < making.size(); i = claimed++) making[i] = lazy.make(next + i);
    });
    if (code != 0) {
      errno = code;
      return std::nullopt;
    }
    size += total_size(made);
    next += making.size();
    made = std::move(making);
    wanted = std::clamp<u64>(threads * bytes_for_each_thread * made.size() / (total_size(made) + 1), threads,
                             64 * threads);
  }
  return size;
}

}  // namespace

void copy_permissions(const char* from, mode_t mode, int to) noexcept {
  constexpr const char* acl = "system.posix_acl_access";
  std::array<char, 4096> entries{};
  if (const ssize_t size = ::getxattr(from, acl, entries.data(), entries.size()); size > 0)
    ::fsetxattr(to, acl, entries.data(), static_cast<size_t>(size), 0);
  ::fchmod(to, mode & ACCESSPERMS);
}

// Only root may change a file's owner, but any member of the old group may still restore the group.
void copy_owner(const struct stat& from, int to) noexcept {
  if (::fchown(to, from.st_uid, from.st_gid) != 0)
    std::ignore = ::fchown(to, static_cast<uid_t>(-1), from.st_gid);
}

std::string temporary_name() {
  std::random_device random;
  return fmt::format(".profuse-{:08x}{:08x}", random(), random());
}

void start_writing_back(int file) noexcept { ::sync_file_range(file, 0, 0, SYNC_FILE_RANGE_WRITE); }

bool sync_directory(const char* path) noexcept {
  const Descriptor directory(::open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  return !directory.is_open() || ::fsync(directory.number()) == 0 || (errno != EIO && errno != ENOSPC);
}

std::optional<fs::path> sync_directories(const std::set<fs::path>& directories) {
  if (directories.size() > most_synced_singly) return sync_file_systems(directories);
  for (const fs::path& directory : directories) {
    if (!sync_directory((directory / ".").c_str())) return directory;
  }
  return std::nullopt;
}

std::optional<fs::path> sync_file_systems(const std::set<fs::path>& directories) {
  std::set<dev_t> synced;
  for (const fs::path& path : directories) {
    const Descriptor directory(::open((path / ".").c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    struct stat status{};
    if (::fstat(directory.number(), &status) == 0 && synced.insert(status.st_dev).second &&
        ::syncfs(directory.number()) != 0)
      return path;
  }
  return std::nullopt;
}

std::optional<struct stat> status_of_output(const std::string& path) {
  return status_of(path, STDOUT_FILENO);
}

fs::path follow_links(fs::path path) {
  constexpr int max_links = 40;
  for (int links = 0; links < max_links; ++links) {
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / next;
  }
  return path;
}

bool is_same_descriptor(const std::string& a, const std::string& b) {
  return inherited_descriptor(a) == inherited_descriptor(b);
}

bool is_inherited(const std::string& path) { return inherited_descriptor(path).has_value(); }

Error cannot_write(const std::string& path, int code, std::string_view context) {
  const std::string name = path == standard_stream ? "standard output" : path;
  return Error(diag::cannot_write_output, "{}: cannot write the output: {}{}", name, context,
               describe_errno(code))
      .about(fmt::format("{}: {}", name, describe_errno(code)))
      .in_part("system call");
}

Output::Output(std::string path, Fifo fifo) : path_(std::move(path)), fifo_(fifo) {
  if (const std::optional<int> number = inherited_descriptor(path_)) {
    const bool is_read_only = (::fcntl(*number, F_GETFL) & O_ACCMODE) == O_RDONLY;
    stream_ = Descriptor(::fcntl(is_read_only ? -1 : *number, F_DUPFD_CLOEXEC, 0));
  } else if (const std::optional<struct stat> status = status_of_output(path_);
             status ? S_ISREG(status->st_mode) : errno == ENOENT) {
    probe_file(status.has_value());
    return;
  } else if (status && S_ISFIFO(status->st_mode) && fifo != Fifo::open_now) {
    if (::faccessat(AT_FDCWD, path_.c_str(), W_OK, AT_EACCESS) == 0) return;
  } else if (status) {
    stream_ = Descriptor(::open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  }
  if (!stream_.is_open()) fail();
}

void Output::probe_file(bool exists) {
  const fs::path target = follow_links(path_);
  target_ = target;
  directory_ = target.has_parent_path() ? target.parent_path() : ".";
  temporary_ = fmt::format("{}/{}", directory_, temporary_name());
  const bool is_writable = exists && ::faccessat(AT_FDCWD, target_.c_str(), W_OK, AT_EACCESS) == 0;
  if (exists && !is_writable && errno == EROFS) fail();
  if (exists && !is_writable && is_held_by_sticky_bit(target_, directory_)) {
    errno = EPERM;
    fail("it is another user's, in a sticky directory: ");
  }
  if (open_temporary().is_open()) {
    remove_temporary();
    return;
  }
  if (!forbids_replacing(errno)) fail();
  if (!is_writable) fail(fmt::format("no file can be made in the directory {}: ", directory_));
  is_in_place_ = true;
}

void Output::abandon_all() noexcept {
  registry().mutex.lock();
  if (registry().temporary != nullptr) ::unlink(registry().temporary);
}

std::unique_lock<std::recursive_mutex> Output::delay_abandoning() {
  return std::unique_lock(registry().mutex);
}

bool Output::is_terminal() const { return ::isatty(stream_.number()) != 0; }

Descriptor Output::open_temporary() noexcept {
  if (Descriptor file = open_nameless(directory_.c_str()); file.is_open()) return file;
  const std::scoped_lock lock(registry().mutex);
  Descriptor file(::open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, new_file_mode));
  has_temporary_ = file.is_open();
  if (has_temporary_) registry().temporary = temporary_.c_str();
  return file;
}

void Output::remove_temporary() noexcept {
  if (!std::exchange(has_temporary_, false)) return;
  const int code = errno;
  const std::scoped_lock lock(registry().mutex);
  ::unlink(temporary_.c_str());
  registry().temporary = nullptr;
  errno = code;
}

void Output::commit(const Pieces& pieces, std::atomic<bool>* is_written) {
  if (!try_commit(pieces, is_written)) fail();
}

bool Output::try_commit(const Pieces& pieces, std::atomic<bool>* is_written) noexcept {
  std::atomic<bool> unwatched = false;
  std::atomic<bool>& flag = is_written != nullptr ? *is_written : unwatched;
  if (is_stream()) {
    const int wait = fifo_ == Fifo::only_if_read ? O_NONBLOCK : 0;
    if (!stream_.is_open()) stream_ = Descriptor(::open(path_.c_str(), O_WRONLY | O_CLOEXEC | wait));
    return flag = stream_.is_open() && write_pieces(stream_.number(), pieces, false);
  }
  if (!is_in_place_ && try_replacing([&](int file) { return write_pieces(file, pieces, true); }, flag))
    return true;
  return is_in_place_ && overwrite(pieces, flag);
}

// Only a temporary file can take pieces as they are made, since making one may fail.
u64 Output::commit(const LazyPieces& lazy, std::atomic<bool>& is_written) {
  if (!is_stream() && !is_in_place_) {
    std::optional<u64> size;
    try {
      if (try_replacing([&](int file) { return (size = write_lazily(file, lazy, true)).has_value(); },
                        is_written))
        return size.value_or(0);
    } catch (...) {
      remove_temporary();
      throw;
    }
    if (!is_in_place_) fail();
  }
  const Pieces pieces = make_all(lazy, parallel_for);
  commit(pieces, &is_written);
  return total_size(pieces);
}

void Output::stream(const LazyPieces& lazy) {
  if (std::atomic<bool> unwatched = false; !stream_.is_open()) {
    commit(lazy, unwatched);
  } else if (!write_lazily(stream_.number(), lazy, false)) {
    fail();
  }
}

template <class Write>
bool Output::try_replacing(const Write& write, std::atomic<bool>& is_written) {
  const bool is_replaced = replace(write, is_written);
  remove_temporary();
  if (is_replaced) return sync_directory(directory_.c_str());
  const int code = errno;
  is_in_place_ = forbids_replacing(code) && ::access(target_.c_str(), F_OK) == 0;
  errno = code;
  return false;
}

template <class Write>
bool Output::replace(const Write& write, std::atomic<bool>& is_written) {
  const Descriptor file = open_temporary();
  if (!file.is_open()) return false;
  struct stat old{};
  const bool has_old = ::stat(target_.c_str(), &old) == 0;
  if (has_old) copy_permissions(target_.c_str(), old.st_mode, file.number());
  if (!write(file.number()) || ::fsync(file.number()) != 0) return false;
  const std::scoped_lock lock(registry().mutex);
  return is_written = rename_into_place(file.number(), has_old ? &old : nullptr);
}

bool Output::rename_into_place(int file, const struct stat* old) noexcept {
  if (!has_temporary_ && ::linkat(AT_FDCWD, path_of_descriptor(file).data(), AT_FDCWD, temporary_.c_str(),
                                  AT_SYMLINK_FOLLOW) != 0) {
    return false;
  }
  has_temporary_ = true;
  if (old != nullptr) copy_owner(*old, file);
  if (::rename(temporary_.c_str(), target_.c_str()) != 0) {
    remove_temporary();
    return false;
  }
  has_temporary_ = false;
  registry().temporary = nullptr;
  return true;
}

// Overwrites the file in place. The space is reserved before any old byte is lost, and the handling of a
// signal waits until the write has finished.
bool Output::overwrite(const Pieces& pieces, std::atomic<bool>& is_written) noexcept {
  const u64 size = total_size(pieces);
  if (rlimit limit{}; ::getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur) {
    errno = EFBIG;
    return false;
  }
  const Descriptor file(::open(target_.c_str(), O_WRONLY | O_CLOEXEC));
  if (!file.is_open()) return false;
  if (size > 0 && ::fallocate(file.number(), FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(size)) != 0 &&
      errno != EOPNOTSUPP) {
    return false;
  }
  const std::scoped_lock lock(registry().mutex);
  return is_written = write_pieces(file.number(), pieces, true) &&
                      ::ftruncate(file.number(), static_cast<off_t>(size)) == 0 &&
                      ::fsync(file.number()) == 0;
}

void Output::fail(std::string_view context) const { throw cannot_write(path_, errno, context); }

}  // namespace profuse
