// The floor under any merger: reads files, and expands those in zstd, doing nothing else.
//
//   profuse_floor THREADS FILE...      prints the number of bytes
//
// It shares only the buffer with the read stage, so that a slow read stage cannot lower the bar for itself.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <thread>
#include <vector>

#include <fcntl.h>
#include <zstd.h>

#include "formats/common/integers.h"
#include "stages/common/file.h"
#include "stages/read/buffer.h"

namespace profuse {
namespace {

[[noreturn]] void fail(const char* path) {
  static_cast<void>(std::fprintf(stderr, "profuse_floor: cannot read %s\n", path));
  std::_Exit(EXIT_FAILURE);
}

u64 read_files(std::span<char*> paths, std::atomic<size_t>& next) {
  Buffer stored;
  Buffer expanded;
  ZSTD_DCtx* context = ZSTD_createDCtx();
  u64 total = 0;
  for (size_t i = next++; i < paths.size(); i = next++) {
    const Descriptor file(::open(paths[i], O_RDONLY | O_CLOEXEC));
    struct stat status{};
    if (::fstat(file.number(), &status) != 0) fail(paths[i]);
    size_t size = status.st_size;
    stored.make_room(size);
    if (::read(file.number(), stored.room(), size) != status.st_size) fail(paths[i]);
    if (const u64 stated = ZSTD_getFrameContentSize(stored.room(), size); stated < ZSTD_CONTENTSIZE_ERROR) {
      expanded.make_room(stated);
      size = ZSTD_decompressDCtx(context, expanded.room(), stated, stored.room(), size);
      if (size != stated) fail(paths[i]);
    }
    total += size;
  }
  ZSTD_freeDCtx(context);
  return total;
}

}  // namespace
}  // namespace profuse

int main(int argc, char** argv) {
  if (argc < 3) return EXIT_FAILURE;
  std::atomic<size_t> next = 0;
  std::atomic<unsigned long long> total = 0;
  {
    std::vector<std::jthread> threads(std::strtoul(argv[1], nullptr, 10));
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] { total += profuse::read_files({argv + 2, argv + argc}, next); });
    }
  }
  return std::printf("%llu\n", total.load()) > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
