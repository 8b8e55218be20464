#include "stages/common/kernels.h"

#include "formats/common/name.h"
#include "tests/support/check.h"
#include "tests/support/raw_builder.h"

namespace profuse::testing {
namespace {

// Behind one stray byte, so that the kernels meet unaligned words.
std::string unaligned(const Counts& words) {
  std::string bytes = "x";
  for (const u64 word : words) bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
  return bytes;
}

// Of every magnitude, with stretches of zeros.
Counts random_words(Random& random, size_t count) {
  Counts words(count);
  for (size_t i = 0; i < count; ++i) words[i] = i / 100 % 2 == 0 ? random() >> random() % 64 : 0;
  return words;
}

TEST_CASE("every kernel adds as wide arithmetic does") {
  Random random(1);
  for (const Kernels& kernels : available_kernels()) {
    for (const size_t count : {0, 1, 7, 63, 64, 65, 500}) {
      for (const u64 weight : {u64{1}, u64{2}, u64{1000}, u64{1} << 40U, saturated}) {
        INFO(kernels.name, " ", count, " ", weight);
        const Counts counts = random_words(random, count);
        Counts sums = random_words(random, count);
        Counts expected;
        for (size_t i = 0; i < count; ++i) expected.push_back(narrow(u128{counts[i]} * weight + sums[i]));
        kernels.add(sums.data(), unaligned(counts).data() + 1, count, weight);
        CHECK(sums == expected);
      }
    }
  }
}

TEST_CASE("every kernel hashes texts of every length as the MD5 library does") {
  Random random(3);
  std::string bytes(5000, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  std::vector<std::string_view> texts = {bytes};
  for (size_t size = 0; size < 300; ++size)
    texts.push_back(std::string_view(bytes).substr(size, size * 7 % 300));
  for (const Kernels& kernels : available_kernels()) {
    for (const size_t count : {size_t{0}, size_t{1}, size_t{16}, size_t{17}, texts.size()}) {
      INFO(kernels.name, " ", count);
      Counts hashes(count);
      kernels.md5(std::span(texts).first(count), hashes.data());
      Counts expected(count);
      std::ranges::transform(std::span(texts).first(count), expected.begin(), md5_hash);
      CHECK(hashes == expected);
    }
  }
}

TEST_CASE("every kernel finds a bit in any word") {
  for (const Kernels& kernels : available_kernels()) {
    for (size_t i = 0; i < 70; ++i) {
      Counts words(70, 1);
      words[i] = u64{1} << 60U;
      CHECK(kernels.any_bits(unaligned(words).data() + 1, words.size()) == (u64{1} << 60U) + 1);
    }
  }
}

TEST_CASE("every kernel sees a difference exactly where the mask is set") {
  Random random(2);
  const Counts words = random_words(random, 100);
  Counts mask(27, saturated);
  mask[4] = 0;
  mask[26] = 0xffffffff;
  for (const Kernels& kernels : available_kernels()) {
    for (size_t i = 0; i < words.size(); ++i) {
      Counts other = words;
      other[i] ^= u64{1} << 40U;
      const bool is_ignored = i % 27 == 4 || i % 27 == 26;
      CHECK(kernels.equal_where(unaligned(words).data() + 1, unaligned(other).data() + 1, words.size(),
                                mask.data(), mask.size()) == is_ignored);
    }
  }
}

}  // namespace
}  // namespace profuse::testing
