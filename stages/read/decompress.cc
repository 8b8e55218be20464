#include "stages/read/decompress.h"

#include <vector>

#include <libdeflate.h>
#include <zstd.h>

#include "stages/read/codecs.h"
#include "stages/read/gzip_header.h"

namespace profuse::diag {
constexpr Diagnostic memory_limit{"memory-limit",
                                  "if it really is a profile of that size, raise --max-memory"};
constexpr Diagnostic expansion_limit{"expansion-limit",
                                     "if it really is a profile of that size, raise --max-expanded-size"};
}  // namespace profuse::diag

namespace profuse {
namespace {

constexpr size_t growth_step = size_t{64} << 10U;

// Returns the decompressed size. The output is discarded, so that a file over the limit is refused without
// allocating memory for it.
u64 count_zstd(std::string_view bytes, const SizeLimit& limit) {
  StoredStream stored(bytes);
  const std::unique_ptr<Stream> stream = expanding(Compression::zstd, stored, limit.memory);
  std::vector<char> scratch(4 * growth_step);
  u64 size = 0;
  while (const size_t count = stream->read(scratch.data(), scratch.size())) {
    size += count;
    if (size > limit.bytes()) throw limit.exceeded();
  }
  return size;
}

}  // namespace

Error SizeLimit::exceeded() const {
  if (memory < expanded) {
    return {diag::memory_limit, "the file takes more than {} bytes, which is half of the memory allowed",
            memory};
  }
  return {diag::expansion_limit, "the file expands to more than {} bytes", expanded};
}

void read_all(Stream& stream, const SizeLimit& limit, Buffer& out) {
  while (out.size() <= limit.bytes()) {
    if (out.room_size() == 0) out.make_room(growth_step);
    const size_t count = stream.read(out.room(), out.room_size());
    if (count == 0) return;
    out.grew(count);
  }
  throw limit.exceeded();
}

std::optional<u64> stated_size(std::string_view bytes) {
  const u64 size = ZSTD_getFrameContentSize(bytes.data(), bytes.size());
  return size < ZSTD_CONTENTSIZE_ERROR ? std::optional(size) : std::nullopt;
}

void Decompressor::expand(Compression compression, std::string_view bytes, const SizeLimit& limit,
                          Buffer& out) {
  out.clear();
  if (compression == Compression::zstd && expand_zstd_at_once(bytes, limit, out)) return;
  if (compression == Compression::gzip && expand_gzip_at_once(bytes, limit.bytes(), out)) return;
  StoredStream stored(bytes);
  read_all(*expanding(compression, stored, limit.memory), limit, out);
}

// Decompresses in one call, which is faster than a stream; the buffer is usually large enough from the
// previous file. Returns false if that fails, as it does on padding between frames.
bool Decompressor::expand_zstd_at_once(std::string_view bytes, const SizeLimit& limit, Buffer& out) {
  if (!zstd_) zstd_.reset(ZSTD_createDCtx());
  if (!zstd_) throw std::bad_alloc();
  const u64 stated = stated_size(bytes).value_or(0);
  if (stated > limit.bytes()) throw limit.exceeded();
  const auto attempt = [&](u64 size) {
    out.make_room(size);
    const size_t count = ZSTD_decompressDCtx(
        zstd_.get(), out.room(), std::min<u64>(out.room_size(), limit.bytes()), bytes.data(), bytes.size());
    if (ZSTD_isError(count) == 0) out.grew(count);
    return ZSTD_isError(count) == 0;
  };
  // Allocate the stated size only if it is possible: a four-byte block expands to at most 128 KiB.
  return (stated / (2 * growth_step) <= bytes.size() / 4 && attempt(stated)) ||
         attempt(count_zstd(bytes, limit));
}

u32 last_gzip_size(std::string_view bytes) {
  return bytes.size() >= sizeof(u32) ? load<u32>(&bytes[bytes.size() - sizeof(u32)]) : 0;
}

bool Decompressor::expand_gzip_at_once(std::string_view bytes, u64 most, Buffer& out) {
  // In a file that is cut short, the size is any number. So little is allocated on its word alone.
  constexpr u64 usual_ratio = 8;
  const u64 size = last_gzip_size(bytes);
  out.clear();
  if (size > std::min(most, std::max<u64>(out.room_size(), usual_ratio * bytes.size()))) return false;
  out.make_room(size);
  while (!bytes.empty()) {
    size_t taken = 0;
    size_t made = 0;
    std::string_view header = bytes;  // libdeflate does not check its CRC
    if (!GzipHeader().read(header) ||
        libdeflate_gzip_decompress_ex(inflater(), bytes.data(), bytes.size(), out.room(),
                                      std::min<u64>(out.room_size(), most - out.size()), &taken,
                                      &made) != LIBDEFLATE_SUCCESS) {
      out.clear();
      return false;
    }
    out.grew(made);
    bytes.remove_prefix(taken);
  }
  return true;
}

bool Decompressor::inflate(std::string_view bytes, u64 size, Buffer& out) {
  out.clear();
  out.make_room(size);
  if (libdeflate_deflate_decompress(inflater(), bytes.data(), bytes.size(), out.room(), size, nullptr) !=
      LIBDEFLATE_SUCCESS)
    return false;
  out.grew(size);
  return true;
}

libdeflate_decompressor* Decompressor::inflater() {
  if (!inflater_) inflater_.reset(libdeflate_alloc_decompressor());
  if (!inflater_) throw std::bad_alloc();
  return inflater_.get();
}

void Decompressor::FreeContext::operator()(libdeflate_decompressor* context) const {
  libdeflate_free_decompressor(context);
}

void Decompressor::FreeContext::operator()(ZSTD_DCtx_s* context) const { ZSTD_freeDCtx(context); }

}  // namespace profuse
