#include "formats/common/zlib.h"

#include <new>

#include <libdeflate.h>

namespace profuse {
namespace {

// Deflate's best case is 258 bytes from two bits.
constexpr u64 greatest_ratio = 1032;
constexpr int level = 6;

}  // namespace

ZlibStream::ZlibStream(std::string_view bytes, u64 size, Place place, const char* what, MemoryBudget& budget)
    : bytes_(bytes), size_(size), place_(place), what_(what) {
  if (size / greatest_ratio > bytes.size()) {
    throw damaged(place, "{} claim {} bytes, which {} compressed bytes cannot hold", what, size,
                  bytes.size());
  }
  budget.take(size);
}

Inflated ZlibStream::inflate() const {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater) throw std::bad_alloc();
  Inflated plain;
  plain.bytes_ = std::make_unique_for_overwrite<char[]>(size_);  // NOLINT(modernize-avoid-c-arrays)
  plain.size_ = size_;
  if (libdeflate_zlib_decompress(inflater.get(), bytes_.data(), bytes_.size(), plain.bytes_.get(), size_,
                                 nullptr) != LIBDEFLATE_SUCCESS) {
    throw damaged(place_, "{} are not a zlib stream of {} bytes", what_, size_).in_part("zlib stream");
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

u32 crc32_of(std::string_view bytes, u32 so_far) {
  return libdeflate_crc32(so_far, bytes.data(), bytes.size());
}

}  // namespace profuse
