#include "stages/read/stream.h"

#include <cerrno>
#include <vector>

#include <boost/iostreams/filter/bzip2.hpp>
#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filter/lzma.hpp>
#include <unistd.h>
#include <zstd.h>

#include "stages/common/file.h"

namespace profuse {
namespace {

namespace io = boost::iostreams;
using namespace std::string_view_literals;

constexpr size_t step = size_t{64} << 10U;

// Serves a stream to a Boost filter, and remembers whether the filter asked for more than there was.
struct Source {
  using char_type = char;
  using category = io::source_tag;

  std::streamsize read(char* out, std::streamsize wanted) {
    const size_t count = stream->read(out, static_cast<size_t>(wanted));
    served += count;
    ran_dry = count == 0;
    return ran_dry ? -1 : static_cast<std::streamsize>(count);
  }

  Stream* stream = nullptr;
  u64 served = 0;
  bool ran_dry = false;
};

// Drives the filter itself: a standard stream in between would swallow its exceptions.
template <class Filter>
class FilterStream final : public Stream {
 public:
  FilterStream(Filter filter, std::string_view name, Stream& source)
      : filter_(std::move(filter)), name_(name), source_{&source} {}

  size_t read(char* out, size_t size) override try {
    std::streamsize count = 0;
    while (count == 0) count = filter_.read(source_, out, static_cast<std::streamsize>(std::min(size, step)));
    return count < 0 ? 0 : static_cast<size_t>(count);
  } catch (const std::ios_base::failure&) {
    throw source_.ran_dry ? cut_short(name_, source_.served) : corrupt(name_, source_.served);
  }

 private:
  Filter filter_;
  std::string_view name_;
  Source source_;
};

template <class Filter>
std::unique_ptr<Stream> filtered(Filter filter, std::string_view name, Stream& source) {
  return std::make_unique<FilterStream<Filter>>(std::move(filter), name, source);
}

// Boost's zstd filter does not notice truncation, so this calls the library.
class ZstdStream final : public Stream {
 public:
  explicit ZstdStream(Stream& source) : source_(&source) {
    if (!context_) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

  size_t read(char* out,
              size_t size) override {  // NOLINT(readability-non-const-parameter): zstd writes through it
    for (ZSTD_outBuffer output{out, size, 0};;) {
      if (input_.pos < input_.size || is_in_frame_) {
        const size_t hint = ZSTD_decompressStream(context_.get(), &output, &input_);
        if (ZSTD_isError(hint) != 0) throw corrupt("zstd", served_);
        is_in_frame_ = hint != 0;
        if (output.pos > 0) return output.pos;
        if (input_.pos < input_.size) continue;
      }
      input_ = {buffer_.data(), source_->read(buffer_.data(), buffer_.size()), 0};
      served_ += input_.size;
      if (input_.size > 0) continue;
      if (is_in_frame_) throw cut_short("zstd", served_);
      return 0;
    }
  }

 private:
  Stream* source_;
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::vector<char> buffer_ = std::vector<char>(step);
  ZSTD_inBuffer input_{};
  u64 served_ = 0;
  bool is_in_frame_ = false;
};

}  // namespace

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

size_t StoredStream::read(char* out, size_t size) {
  if (!start_.empty() || file_ < 0) {
    const size_t count = start_.copy(out, size);
    start_.remove_prefix(count);
    return count;
  }
  const ssize_t count = read_some(file_, out, size);
  if (count < 0) throw Error(diag::unreadable_file, "{}", describe_errno(errno));
  return static_cast<size_t>(count);
}

std::unique_ptr<Stream> expanding(Compression compression, Stream& source) {
  switch (compression) {
    case Compression::zstd: return std::make_unique<ZstdStream>(source);
    case Compression::gzip:
      return filtered(io::gzip_decompressor(io::gzip::default_window_bits, step), "gzip", source);
    case Compression::bzip2: return filtered(io::bzip2_decompressor(false, step), "bzip2", source);
    case Compression::xz: return filtered(io::lzma_decompressor(step), "xz", source);
    case Compression::none: break;
  }
  return nullptr;
}

Error cut_short(std::string_view compression, u64 stored_size) {
  return Error(diag::truncated_file, at_offset(stored_size),
               "truncated file: the {} data stops before its end", compression);
}

Error corrupt(std::string_view compression, u64 offset) {
  return damaged(at_offset(offset),
                 "the {} data before this point is corrupt, or is followed by something else", compression);
}

}  // namespace profuse
