// The read stage, on a raw profile in the page cache, plain and in each compression.
#include <benchmark/benchmark.h>

#include "stages/read/loader.h"
#include "tests/support/files.h"
#include "tests/support/raw_builder.h"

namespace profuse::testing {
namespace {

void read(benchmark::State& state, Compression compression) {
  Random random(1);
  const std::string profile = raw_image(random_run(random_program("function", 20'000), random, 50));
  const Scratch scratch;
  const std::string path = scratch.write("profile", compress(compression, profile));
  Loader loader;
  if (loader.load(path).bytes != profile) state.SkipWithError("wrong bytes");
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(loader.load(path));
  state.SetBytesProcessed(state.iterations() * static_cast<i64>(profile.size()));
}

BENCHMARK_CAPTURE(read, plain, Compression::none);
BENCHMARK_CAPTURE(read, zstd, Compression::zstd);
BENCHMARK_CAPTURE(read, gzip, Compression::gzip);
BENCHMARK_CAPTURE(read, bzip2, Compression::bzip2);
BENCHMARK_CAPTURE(read, xz, Compression::xz);

}  // namespace
}  // namespace profuse::testing
