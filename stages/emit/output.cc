#include "stages/emit/output.h"

#include <cerrno>
#include <filesystem>
#include <mutex>
#include <random>
#include <set>
#include <tuple>

#include <fcntl.h>

#include "formats/common/error.h"
#include "formats/common/text.h"

namespace profuse {
namespace {

namespace fs = std::filesystem;

constexpr mode_t new_file_mode = 0666;  // before the umask

// What a signal must know of all the process's outputs.
struct Registry {
  std::recursive_mutex mutex;
  std::set<std::string> temporaries;
  bool has_replaced = false;
};

Registry& registry() {
  static Registry all;
  return all;
}

std::optional<struct stat> status_of(const std::string& path) {
  struct stat status{};
  const int result =
      path == standard_stream ? ::fstat(STDOUT_FILENO, &status) : ::stat(path.c_str(), &status);
  return result == 0 ? std::optional(status) : std::nullopt;
}

// Follows links, also to a file that does not exist yet.
fs::path follow_links(fs::path path) {
  constexpr int most_links = 40;
  for (int links = 0; links < most_links; ++links) {
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / next;
  }
  return path;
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

fs::path directory_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

std::string temporary_name_beside(const fs::path& target) {
  std::random_device random;
  return directory_of(target) / fmt::format(".profuse-{:08x}{:08x}", random(), random());
}

std::string path_of_descriptor(int number) { return fmt::format("/proc/self/fd/{}", number); }

// A file with no name, which not even SIGKILL can leave behind. Not every system can make one and name it
// later.
Descriptor open_nameless([[maybe_unused]] const fs::path& directory) {
#ifdef O_TMPFILE
  Descriptor file(::open(directory.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, new_file_mode));
  if (file.is_open() && ::access(path_of_descriptor(file.number()).c_str(), F_OK) == 0) return file;
#endif
  return Descriptor();
}

}  // namespace

Output::Output(std::string path) : path_(std::move(path)) {
  if (const std::optional<int> number = inherited_descriptor(path_)) {
    file_ = Descriptor(::dup(*number));
  } else if (const std::optional<struct stat> status = status_of(path_); !status) {
    if (errno == ENOENT) open_replacement(std::nullopt);
  } else if (S_ISREG(status->st_mode)) {
    open_replacement(status->st_mode);
  } else {
    file_ = Descriptor(::open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  }
  if (!file_.is_open()) fail();
}

Output::~Output() {
  if (temporary_.empty()) return;
  const std::scoped_lock lock(registry().mutex);
  ::unlink(temporary_.c_str());
  registry().temporaries.erase(temporary_);
}

void Output::add_identity(const std::string& path, std::vector<FileIdentity>& identities) {
  if (const std::optional<struct stat> status = status_of(path)) identities.emplace_back(*status);
}

void Output::check_writable(const std::string& path) {
  const std::optional<struct stat> status = status_of(path);
  if (!status || !S_ISFIFO(status->st_mode)) std::ignore = Output(path).is_terminal();
}

void Output::abandon_all(const std::function<void()>& explain, const std::function<void()>& die) {
  const std::scoped_lock lock(registry().mutex);
  if (registry().has_replaced) return;
  explain();
  for (const std::string& path : registry().temporaries) ::unlink(path.c_str());
  die();
}

bool Output::is_terminal() const { return ::isatty(file_.number()) != 0; }

void Output::open_replacement(std::optional<mode_t> old_mode) {
  target_ = follow_links(path_);
  file_ = open_nameless(directory_of(target_));
  if (!file_.is_open()) {
    const std::scoped_lock lock(registry().mutex);
    const std::string name = temporary_name_beside(target_);
    file_ = Descriptor(::open(name.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, new_file_mode));
    if (!file_.is_open()) fail();
    registry().temporaries.insert(temporary_ = name);
  }
  if (old_mode) ::fchmod(file_.number(), *old_mode & ACCESSPERMS);
}

void Output::commit(const Pieces& pieces) {
  constexpr size_t stretch = size_t{1} << 20U;
  size_t unsent = 0;
  for (std::string_view piece : pieces) {
    // The disk starts on what has been written, which leaves less for the sync to wait for.
    if (!target_.empty() && unsent >= stretch) {
      ::sync_file_range(file_.number(), 0, 0, SYNC_FILE_RANGE_WRITE);
      unsent = 0;
    }
    unsent += piece.size();
    if (!write_all(file_.number(), piece)) fail();
  }
  if (!target_.empty()) replace_target();
}

void Output::replace_target() {
  if (::fsync(file_.number()) != 0) fail();
  const std::scoped_lock lock(registry().mutex);
  if (temporary_.empty()) {
    const std::string name = temporary_name_beside(target_);
    const std::string nameless = path_of_descriptor(file_.number());
    if (::linkat(AT_FDCWD, nameless.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) != 0) fail();
    temporary_ = name;
  }
  if (::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  registry().temporaries.erase(std::exchange(temporary_, ""));
  registry().has_replaced = true;
}

void Output::fail() const {
  const std::string reason = describe_errno(errno);
  throw Error(diag::cannot_write_output, "{}: cannot write the output: {}",
              path_ == standard_stream ? "standard output" : path_, reason);
}

}  // namespace profuse
