#include "stages/common/file.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <memory>

#include <dirent.h>
#include <poll.h>

namespace profuse {
namespace {

// Returns whether to retry a failed read or write, after waiting for a non-blocking descriptor to be ready.
// O_NONBLOCK is not cleared, because the flag is shared with whoever else holds the descriptor.
bool should_retry(int descriptor, short event) {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd wanted{descriptor, event, 0};
  return ::poll(&wanted, 1, -1) >= 0 || errno == EINTR;
}

}  // namespace

ssize_t read_some(int descriptor, char* out, size_t size) noexcept {
  for (;;) {
    const ssize_t count = ::read(descriptor, out, size);
    if (count >= 0 || !should_retry(descriptor, POLLIN)) return count;
  }
}

bool write_all(int descriptor, std::string_view bytes) noexcept {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(static_cast<size_t>(count));
    } else if (!should_retry(descriptor, POLLOUT)) {
      return false;
    }
  }
  return true;
}

bool read_at(int descriptor, char* out, size_t size, std::uint64_t offset) noexcept {
  for (size_t done = 0; done < size;) {
    errno = 0;
    const ssize_t count = ::pread(descriptor, out + done, size - done, static_cast<off_t>(offset + done));
    if (count <= 0 && errno != EINTR) return false;
    if (count > 0) done += static_cast<size_t>(count);
  }
  return true;
}

std::optional<struct stat> status_of(const std::string& path, int stream) {
  struct stat status{};
  const int result = path == standard_stream ? ::fstat(stream, &status) : ::stat(path.c_str(), &status);
  return result == 0 ? std::optional(status) : std::nullopt;
}

std::pair<std::vector<DirectoryEntry>, int> read_directory(const std::string& directory) {
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(::opendir(directory.c_str()), ::closedir);
  if (!stream) return {{}, errno};
  const std::string start = std::filesystem::path(directory) / "";
  std::vector<DirectoryEntry> entries;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this stream
  while (const dirent* entry = (errno = 0, ::readdir(stream.get()))) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") entries.push_back({start + entry->d_name, entry->d_type});
  }
  const int code = errno;
  std::ranges::sort(entries, {}, &DirectoryEntry::path);
  return {std::move(entries), code};
}

}  // namespace profuse
