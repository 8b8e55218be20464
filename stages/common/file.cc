#include "stages/common/file.h"

#include <cerrno>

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

}  // namespace profuse
