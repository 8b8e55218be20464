#include "stages/read/stream.h"

#include <cerrno>

#include <zstd.h>

#include "stages/common/file.h"

namespace profuse {

using namespace std::string_view_literals;

Compression compression_of(std::string_view bytes) {
  if (bytes.starts_with("\x28\xb5\x2f\xfd")) return Compression::zstd;
  // A parallel compressor opens with a skippable frame.
  if (bytes.size() >= 4 &&
      (load<u32>(bytes.data()) & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START) {
    return Compression::zstd;
  }
  if (bytes.starts_with("\x1f\x8b")) return Compression::gzip;
  if (bytes.starts_with("BZh") && bytes.size() > 3 && bytes[3] >= '1' && bytes[3] <= '9')
    return Compression::bzip2;
  if (bytes.starts_with("\xfd\x37zXZ\0"sv)) return Compression::xz;
  return Compression::none;
}

size_t FileStream::read(char* out, size_t size) {
  const ssize_t count = read_some(descriptor_, out, size);
  if (count < 0) throw Error(diag::unreadable_file, "{}", describe_errno(errno));
  bytes_read_ += static_cast<u64>(count);
  return static_cast<size_t>(count);
}

size_t StoredStream::read(char* out, size_t size) {
  if (start_.empty() && rest_ != nullptr) return rest_->read(out, size);
  const size_t count = start_.copy(out, size);
  start_.remove_prefix(count);
  return count;
}

}  // namespace profuse
