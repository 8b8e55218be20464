#include "formats/common/zlib.h"

#include <memory>
#include <new>

#include <libdeflate.h>

namespace profuse {
namespace {

// Deflate's best case is 258 bytes from two bits.
constexpr u64 greatest_ratio = 1032;
constexpr int level = 6;

}  // namespace

std::string zlib_inflate(std::string_view stream, u64 size, Place place, const char* what) {
  if (size / greatest_ratio > stream.size()) {
    throw damaged(place, "{} claim {} bytes, which {} compressed bytes cannot hold", what, size,
                  stream.size());
  }
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater) throw std::bad_alloc();
  std::string plain(size, '\0');
  if (libdeflate_zlib_decompress(inflater.get(), stream.data(), stream.size(), plain.data(), plain.size(),
                                 nullptr) != LIBDEFLATE_SUCCESS) {
    throw damaged(place, "{} are not a zlib stream of {} bytes", what, size);
  }
  return plain;
}

std::string zlib_deflate(std::string_view plain) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> deflater(
      libdeflate_alloc_compressor(level), libdeflate_free_compressor);
  if (!deflater) throw std::bad_alloc();
  std::string stream(libdeflate_zlib_compress_bound(deflater.get(), plain.size()), '\0');
  stream.resize(
      libdeflate_zlib_compress(deflater.get(), plain.data(), plain.size(), stream.data(), stream.size()));
  return stream;
}

}  // namespace profuse
