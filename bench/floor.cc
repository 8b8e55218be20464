// The floor under any merger: reads files, and expands those in zstd, gzip or zip, doing nothing else.
//
//   profuse_floor THREADS libdeflate|isal FILE...      prints the number of bytes
//
// It shares only the buffer and the zip directory with the read stage, so that a slow read stage cannot lower
// the bar for itself. A gzip file must have one member, and a zip file must be named so.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <thread>
#include <vector>

#include <fcntl.h>
#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <zstd.h>

#include "stages/common/file.h"
#include "stages/read/buffer.h"
#include "stages/read/zip_directory.h"
#include "stages/read/zip_end.h"

namespace profuse {
namespace {

struct Piece {
  const char* path;
  std::optional<DeflatedMember> member;
};

void require(bool holds, const char* path) {
  if (holds) return;
  static_cast<void>(std::fprintf(stderr, "profuse_floor: cannot read %s\n", path));
  std::_Exit(EXIT_FAILURE);
}

u64 size_of(const Descriptor& file, const char* path) {
  struct stat status{};
  require(::fstat(file.number(), &status) == 0, path);
  return status.st_size;
}

std::vector<Piece> pieces_of(std::span<char*> paths) {
  std::vector<Piece> pieces;
  for (const char* path : paths) {
    if (!std::string_view(path).ends_with(".zip")) {
      pieces.push_back({path, std::nullopt});
      continue;
    }
    const Descriptor file(::open(path, O_RDONLY | O_CLOEXEC));
    const u64 size = size_of(file, path);
    std::string tail(std::min<u64>(size, zip_tail_size), '\0');
    require(read_at(file.number(), tail.data(), tail.size(), size - tail.size()), path);
    const ZipDirectory directory(file.number(), tail, size);
    for (const DeflatedMember& member : directory.members())
      pieces.push_back({path, locate_data(file.number(), member)});
  }
  return pieces;
}

class FloorReader {
 public:
  explicit FloorReader(bool uses_isal) : uses_isal_(uses_isal) {}

  u64 read(const Piece& piece) {
    const Descriptor file(::open(piece.path, O_RDONLY | O_CLOEXEC));
    const u64 size = piece.member ? piece.member->stored_size : size_of(file, piece.path);
    stored_.make_room(size);
    require(read_at(file.number(), stored_.room(), size, piece.member ? piece.member->offset : 0),
            piece.path);
    const std::string_view bytes(stored_.room(), size);
    if (piece.member) {
      require(inflate(bytes, piece.member->size, piece.member->checksum), piece.path);
      return piece.member->size;
    }
    if (bytes.starts_with("\x1f\x8b") && size > sizeof(u32)) {
      const u32 stated = load<u32>(&bytes[size - sizeof(u32)]);
      require(inflate(bytes, stated, std::nullopt), piece.path);
      return stated;
    }
    const u64 stated = ZSTD_getFrameContentSize(bytes.data(), size);
    if (stated >= ZSTD_CONTENTSIZE_ERROR) return size;
    expanded_.make_room(stated);
    require(ZSTD_decompressDCtx(zstd_.get(), expanded_.room(), stated, bytes.data(), size) == stated,
            piece.path);
    return stated;
  }

 private:
  // A zip member has its checksum apart, and a gzip file at its end.
  bool inflate(std::string_view bytes, u64 size, std::optional<u32> checksum) {
    expanded_.make_room(size);
    char* const out = expanded_.room();
    if (uses_isal_) {
      isal_inflate_init(isal_.get());
      isal_->crc_flag = checksum ? ISAL_GZIP_NO_HDR : ISAL_GZIP;
      isal_->next_in = reinterpret_cast<u8*>(stored_.room());
      isal_->avail_in = static_cast<u32>(bytes.size());
      isal_->next_out = reinterpret_cast<u8*>(out);
      isal_->avail_out = static_cast<u32>(size);
      return isal_inflate_stateless(isal_.get()) == ISAL_DECOMP_OK &&
             isal_->crc == checksum.value_or(isal_->crc);
    }
    const auto decompress = checksum ? libdeflate_deflate_decompress : libdeflate_gzip_decompress;
    return decompress(deflate_.get(), bytes.data(), bytes.size(), out, size, nullptr) == LIBDEFLATE_SUCCESS &&
           (!checksum || libdeflate_crc32(0, out, size) == *checksum);
  }

  bool uses_isal_;
  Buffer stored_;
  Buffer expanded_;
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> zstd_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> deflate_{
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor};
  std::unique_ptr<inflate_state> isal_ = std::make_unique<inflate_state>();
};

}  // namespace
}  // namespace profuse

int main(int argc, char** argv) {
  if (argc < 4) return EXIT_FAILURE;
  const std::vector<profuse::Piece> pieces = profuse::pieces_of({argv + 3, argv + argc});
  std::atomic<size_t> next = 0;
  std::atomic<unsigned long long> total = 0;
  {
    std::vector<std::jthread> threads(std::strtoul(argv[1], nullptr, 10));
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        profuse::FloorReader reader(std::string_view(argv[2]) == "isal");
        for (size_t i = next++; i < pieces.size(); i = next++) total += reader.read(pieces[i]);
      });
    }
  }
  return std::printf("%llu\n", total.load()) > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
