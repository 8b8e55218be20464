#include "stages/write/compress.h"

#include <boost/iostreams/filter/bzip2.hpp>
#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filter/lzma.hpp>
#include <zstd.h>

namespace profuse {
namespace {

namespace io = boost::iostreams;

struct Sink {
  using char_type = char;
  using category = io::sink_tag;

  // Inlined into Boost's loops, this draws false warnings from GCC 12.
  [[gnu::noinline]] std::streamsize write(const char* bytes, std::streamsize size) const {
    out->append(bytes, static_cast<size_t>(size));
    return size;
  }

  std::string* out;
};

// Drives the filter itself: a standard stream in between would swallow its exceptions.
template <class Filter>
Pieces compress_with(Filter filter, Pieces& plain) {
  Pieces compressed(1);
  Sink sink{&compressed.front()};
  filter.write(sink, "", 0);
  for (std::string& piece : plain) {
    filter.write(sink, piece.data(), static_cast<std::streamsize>(piece.size()));
    std::string().swap(piece);
  }
  filter.close(sink, std::ios::out);
  return compressed;
}

Pieces compress_zstd(Pieces& plain) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  ZSTD_CCtx_setPledgedSrcSize(context.get(), total_size(plain));
  Pieces compressed;
  std::string block(ZSTD_CStreamOutSize(), '\0');
  const auto feed = [&](std::string_view bytes, ZSTD_EndDirective directive) {
    ZSTD_inBuffer input{bytes.data(), bytes.size(), 0};
    for (bool is_done = false; !is_done;) {
      ZSTD_outBuffer output{block.data(), block.size(), 0};
      const size_t left = ZSTD_compressStream2(context.get(), &output, &input, directive);
      if (ZSTD_isError(left) != 0)
        throw Error(diag::cannot_write_output, "the output cannot be compressed: {}",
                    ZSTD_getErrorName(left));
      if (output.pos > 0) compressed.push_back(block.substr(0, output.pos));
      is_done = directive == ZSTD_e_end ? left == 0 : input.pos == input.size;
    }
  };
  for (std::string& piece : plain) feed(std::exchange(piece, {}), ZSTD_e_continue);
  feed("", ZSTD_e_end);
  return compressed;
}

}  // namespace

Compression compression_for(std::string_view path) {
  if (path.ends_with(".zst")) return Compression::zstd;
  if (path.ends_with(".gz")) return Compression::gzip;
  if (path.ends_with(".bz2")) return Compression::bzip2;
  return path.ends_with(".xz") ? Compression::xz : Compression::none;
}

Pieces compress(Compression compression, Pieces plain) {
  switch (compression) {
    case Compression::zstd: return compress_zstd(plain);
    case Compression::gzip: return compress_with(io::gzip_compressor(), plain);
    case Compression::bzip2: return compress_with(io::bzip2_compressor(), plain);
    case Compression::xz: return compress_with(io::lzma_compressor(), plain);
    case Compression::none: break;
  }
  return plain;
}

}  // namespace profuse
