#include "stages/read/loader.h"

#include <atomic>
#include <cerrno>

#include <fcntl.h>

#include "formats/common/error.h"
#include "formats/common/text.h"
#include "stages/common/file.h"
#include "stages/common/parallel.h"

namespace profuse {
namespace {

// Reads the whole pieces at the start of a large file side by side, and leaves the file's position after them.
void read_in_pieces(int file, size_t size, Buffer& out) {
  constexpr size_t piece = size_t{16} << 20U;
  if (size < 4 * piece || ::lseek(file, 0, SEEK_CUR) != 0) return;
  std::atomic<bool> is_complete = true;
  side_by_side(size / piece, [&](size_t i) {
    if (::pread(file, out.room() + i * piece, piece, static_cast<off_t>(i * piece)) != piece) is_complete = false;
  });
  // After a short read, the plain loop starts over and finds out why.
  if (is_complete && ::lseek(file, static_cast<off_t>(size / piece * piece), SEEK_SET) > 0) out.grew(size / piece * piece);
}

void read_to_end(int file, u64 stream_limit, Buffer& out) {
  struct stat status{};
  const bool is_regular = ::fstat(file, &status) == 0 && S_ISREG(status.st_mode);
  out.clear();
  if (is_regular) {
    // One byte more lets the read that finds the end go without a larger buffer.
    out.make_room(static_cast<size_t>(status.st_size) + 1);
    read_in_pieces(file, static_cast<size_t>(status.st_size), out);
  }
  for (;;) {
    if (out.room_size() == 0) out.make_room(size_t{64} << 10U);
    const ssize_t count = ::read(file, out.room(), out.room_size());
    if (count == 0) return;
    if (count < 0 && errno != EINTR) throw Error("{}", describe_errno(errno));
    if (count > 0) out.grew(static_cast<size_t>(count));
    if (!is_regular && out.size() > stream_limit) {
      throw Error("the stream is longer than {} bytes", stream_limit)
          .with_cure("if it really is a profile of that size, raise --max-expanded-size");
    }
  }
}

}  // namespace

Loaded Loader::load(const std::string& path, u64 expansion_limit) {
  if (path == standard_stream) {
    read_to_end(STDIN_FILENO, expansion_limit, stored_);
  } else {
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file.is_open()) throw Error("{}", describe_errno(errno));
    read_to_end(file.number(), expansion_limit, stored_);
  }
  const Compression compression = compression_of(stored_.view());
  if (compression == Compression::none) return {stored_.view(), stored_.size()};
  decompressor_.expand(compression, stored_.view(), expansion_limit, expanded_);
  return {expanded_.view(), stored_.size()};
}

std::string load_text(const std::string& path) {
  try {
    Loader loader;
    const std::string_view text = without_byte_order_mark(loader.load(path).bytes);
    if (text.find('\0') != std::string_view::npos) {
      throw Error("this is not text: it holds a NUL byte").with_cure("list one path on each line");
    }
    return std::string(text);
  } catch (const Error& error) {
    throw Error("{}: {}", path, error.what()).with_cure(error.message().cure);
  }
}

void for_each_listed(const std::string& path, const std::function<void(std::string_view)>& take) {
  const std::string content = load_text(path);
  u64 number = 0;
  for (std::string_view rest = content; !rest.empty();) {
    ++number;
    const std::string_view line = trim(take_line(rest));
    if (line.empty() || line.front() == '#') continue;
    try {
      take(line);
    } catch (const Error& error) {
      throw Error("{}: line {}: {}", path, number, error.what());
    }
  }
}

}  // namespace profuse
