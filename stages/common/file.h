// An open file descriptor, reading and writing through one, and the identity of what lies behind a path.
#pragma once

#include <cerrno>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <sys/stat.h>
#include <unistd.h>

namespace profuse {

// Stands for standard input or standard output wherever a path is expected.
inline constexpr std::string_view standard_stream = "-";

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (is_open()) ::close(number_);
  }

  [[nodiscard]] bool is_open() const { return number_ >= 0; }
  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

// These two retry after a signal, and wait if the descriptor was inherited in non-blocking mode. They set
// errno on failure, and do not allocate.
ssize_t read_some(int descriptor, char* out, size_t size) noexcept;
bool write_all(int descriptor, std::string_view bytes) noexcept;

// Returns whether all `size` bytes at `offset` could be read. If the file just ends first, errno is 0.
bool read_at(int descriptor, char* out, size_t size, std::uint64_t offset) noexcept;

// Whether an errno value says that a path leads nowhere.
constexpr bool is_missing(int code) { return code == ENOENT || code == ENOTDIR || code == ESTALE; }

// Returns the status of `path`, or of the descriptor `stream` if the path is -. On failure, errno says why.
std::optional<struct stat> status_of(const std::string& path, int stream);

struct DirectoryEntry {
  std::string path;
  std::uint8_t type;  // readdir's d_type, which may be DT_UNKNOWN
};

// Returns the entries in name order, and an errno value if not all could be read.
std::pair<std::vector<DirectoryEntry>, int> read_directory(const std::string& directory);

struct FileIdentity {
  explicit FileIdentity(const struct stat& status) : device(status.st_dev), inode(status.st_ino) {}

  friend auto operator<=>(const FileIdentity&, const FileIdentity&) = default;

  dev_t device;
  ino_t inode;
};

}  // namespace profuse
