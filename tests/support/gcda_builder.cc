#include "tests/support/gcda_builder.h"

namespace profuse::testing {

GcdaBuilder::GcdaBuilder(std::string_view version, u32 stamp, std::endian order)
    : out_(order), unit_(version >= "B2" ? 1 : 4) {
  words({0x67636461, load<u32>(version.data(), std::endian::big), stamp});
  if (unit_ == 1) words({0xc0ffee});
}

GcdaBuilder& GcdaBuilder::words(const std::vector<u32>& all) {
  for (const u32 word : all) out_.write<u32>(word);
  return *this;
}

GcdaBuilder& GcdaBuilder::summary(u32 runs, u32 sum_max) {
  return words({0xa1000000, 8 / unit_, runs, sum_max});
}

GcdaBuilder& GcdaBuilder::function(u32 ident, u32 cfg_checksum) {
  return words({0x01000000, 12 / unit_, ident, 2, cfg_checksum});
}

GcdaBuilder& GcdaBuilder::placeholder() { return words({0x01000000, 0}); }

GcdaBuilder& GcdaBuilder::record(u32 kind, const std::vector<i64>& counters) {
  words({0x01a10000 + (kind << 17U), static_cast<u32>(8 * counters.size() / unit_)});
  for (const i64 counter : counters) words({static_cast<u32>(counter), static_cast<u32>(counter >> 32U)});
  return *this;
}

GcdaBuilder& GcdaBuilder::zeros(u32 kind, u32 count) {
  return words({0x01a10000 + (kind << 17U), -(8 * count / unit_)});
}

std::string GcdaBuilder::end(size_t end_words) {
  out_.zeros(4 * end_words);
  return out_.take();
}

std::string gcda_of(std::string_view version, u32 kind, const std::vector<i64>& counters, u32 runs) {
  return GcdaBuilder(version).summary(runs, runs).function().record(kind, counters).end();
}

std::string random_gcda(Random& random, u32 functions, bool has_summary) {
  const auto below = [&](u64 limit) { return static_cast<i64>(random() % limit); };
  GcdaBuilder file("B62*");
  if (has_summary) file.summary(1, static_cast<u32>(below(1000)));
  for (u32 ident = 1; ident <= functions; ++ident) {
    file.function(ident);
    for (u32 kind = 0; kind < 10; ++kind) {
      const u32 size = (ident + kind) % 3;
      std::vector<i64> counters;
      for (u32 i = 0; i < size; ++i) {
        counters.push_back(below(1000));
        if (kind != 3 && kind != 4) continue;
        const i64 values = below(ident == 2 ? 3 : 12);
        counters.push_back(values);
        for (i64 value = 0; value < values; ++value)
          counters.insert(counters.end(), {below(99) - 9, 1 + below(9)});
      }
      kind == 0 && below(2) == 0 ? file.zeros(kind, size) : file.record(kind, counters);
    }
  }
  return file.end();
}

std::string in_stream(std::string_view path, std::string_view file) {
  Writer out;
  out.bytes("nfcg*26B");
  out.write<u32>(static_cast<u32>(path.size() + 1));
  out.bytes(path);
  out.zeros(1);
  out.bytes(file);
  return out.take();
}

MergeOptions for_gcda(MergeOptions options) {
  options.output = "object.gcda";
  return options;
}

}  // namespace profuse::testing
