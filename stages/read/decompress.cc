#include "stages/read/decompress.h"

#include <algorithm>

#include <boost/iostreams/filter/bzip2.hpp>
#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filter/lzma.hpp>
#include <zstd.h>
#include <zstd_errors.h>

#include "formats/common/error.h"

namespace profuse {
namespace {

namespace io = boost::iostreams;
using namespace std::string_view_literals;

constexpr size_t step = size_t{64} << 10U;

Error too_large(u64 limit) {
  return Error("the file expands to more than {} bytes", limit)
      .with_cure("if it really is a profile of that size, raise --max-expanded-size");
}

Error cut_short(const char* compression, size_t stored_size) {
  return Error(at_offset(stored_size), "truncated file: the {} data stops before its end", compression)
      .with_cure(cure_for_truncation);
}

// Serves bytes to a Boost filter, and remembers whether the filter asked for more than there were.
struct Source {
  using char_type = char;
  using category = io::source_tag;

  std::streamsize read(char* out, std::streamsize wanted) {
    ran_dry = rest.empty();
    if (ran_dry) return -1;
    const size_t count = rest.copy(out, static_cast<size_t>(wanted));
    rest.remove_prefix(count);
    return static_cast<std::streamsize>(count);
  }

  std::string_view rest;
  bool ran_dry = false;
};

// Drives the filter itself: a stream in between would swallow its exceptions.
template <class Filter>
void expand_with(Filter filter, const char* compression, std::string_view bytes, u64 limit, Buffer& out) {
  Source source{bytes};
  try {
    while (out.size() <= limit) {
      out.make_room(step);
      const std::streamsize count = filter.read(source, out.room(), step);
      if (count < 0) return;
      out.grew(static_cast<size_t>(count));
    }
  } catch (const std::ios_base::failure&) {
    if (source.ran_dry) throw cut_short(compression, bytes.size());
    throw damaged(at_offset(bytes.size() - source.rest.size()),
                  "the {} data before this point is corrupt, or is followed by something else", compression);
  }
  throw too_large(limit);
}

[[noreturn]] void fail_zstd(size_t code, std::string_view file, std::string_view from_frame) {
  if (ZSTD_getErrorCode(code) == ZSTD_error_srcSize_wrong) throw cut_short("zstd", file.size());
  throw damaged(at_offset(file.size() - from_frame.size()),
                "the zstd data is corrupt, or is followed by something else ({})", ZSTD_getErrorName(code));
}

}  // namespace

Compression compression_of(std::string_view bytes) {
  if (bytes.starts_with("\x28\xb5\x2f\xfd")) return Compression::zstd;
  // A parallel compressor opens with a skippable frame.
  if (bytes.size() >= 4 &&
      (load<u32>(bytes.data()) & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START) {
    return Compression::zstd;
  }
  if (bytes.starts_with("\x1f\x8b")) return Compression::gzip;
  if (bytes.starts_with("BZh") && bytes.size() > 3 && bytes[3] >= '1' && bytes[3] <= '9') {
    return Compression::bzip2;
  }
  if (bytes.starts_with("\xfd\x37zXZ\0"sv)) return Compression::xz;
  return Compression::none;
}

void Decompressor::expand(Compression compression, std::string_view bytes, u64 limit, Buffer& out) {
  out.clear();
  switch (compression) {
    case Compression::zstd: expand_zstd(bytes, limit, out); break;
    case Compression::gzip:
      expand_with(io::gzip_decompressor(io::gzip::default_window_bits, step), "gzip", bytes, limit, out);
      break;
    case Compression::bzip2:
      expand_with(io::bzip2_decompressor(false, step), "bzip2", bytes, limit, out);
      break;
    case Compression::xz: expand_with(io::lzma_decompressor(step), "xz", bytes, limit, out); break;
    case Compression::none: break;
  }
}

// Boost's zstd filter does not notice truncation, so this calls the library. Each frame is expanded in one
// call, straight into place; one that does not state its size is tried again with more room until it fits.
void Decompressor::expand_zstd(std::string_view bytes, u64 limit, Buffer& out) {
  if (!zstd_) zstd_.reset(ZSTD_createDCtx());
  if (!zstd_) throw std::bad_alloc();

  const std::string_view file = bytes;
  while (!bytes.empty()) {
    const size_t frame_size = ZSTD_findFrameCompressedSize(bytes.data(), bytes.size());
    if (ZSTD_isError(frame_size) != 0) fail_zstd(frame_size, file, bytes);
    const u64 allowed = limit - out.size();
    const u64 stated = ZSTD_getFrameContentSize(bytes.data(), frame_size);
    const bool is_stated = stated < ZSTD_CONTENTSIZE_ERROR;
    if (is_stated && stated > allowed) throw too_large(limit);

    out.make_room(is_stated ? stated : std::min<u64>(4 * frame_size, allowed));
    for (;;) {
      const size_t room = std::min<u64>(out.room_size(), allowed);
      const size_t count = ZSTD_decompressDCtx(zstd_.get(), out.room(), room, bytes.data(), frame_size);
      if (ZSTD_isError(count) == 0) {
        out.grew(count);
        break;
      }
      if (is_stated || ZSTD_getErrorCode(count) != ZSTD_error_dstSize_tooSmall) fail_zstd(count, file, bytes);
      if (room == allowed) throw too_large(limit);
      out.make_room(std::min<u64>(2 * room + step, allowed));
    }
    bytes.remove_prefix(frame_size);
  }
}

void Decompressor::FreeContext::operator()(ZSTD_DCtx_s* context) const { ZSTD_freeDCtx(context); }

}  // namespace profuse
