// MD5 (RFC 1321) of many texts at once. One digest is a chain of dependent steps that cannot be vectorised,
// so each lane of a vector hashes a text of its own, and starts on another as soon as it is done.
//
// Everything here is inlined into a kernel for each instruction set; see kernels.cc.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "formats/common/integers.h"

namespace profuse::md5 {

inline constexpr size_t lanes = 16;
inline constexpr size_t block_size = 64;

using Words = u32 __attribute__((vector_size(lanes * sizeof(u32))));
// NOLINTBEGIN(modernize-avoid-c-arrays): a template's argument would lose the attribute
using State = Words[4];
using Blocks = Words[block_size / sizeof(u32)];
// NOLINTEND(modernize-avoid-c-arrays)

// 2^32 |sin(i + 1)|
inline constexpr std::array<u32, 64> sines = {
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391};

[[gnu::always_inline]] inline void compress(State& state, const Blocks& blocks) {
  constexpr std::array<u32, 16> rotations = {7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};
  Words a = state[0];
  Words b = state[1];
  Words c = state[2];
  Words d = state[3];
#pragma GCC unroll 64
  for (size_t step = 0; step < 64; ++step) {
    Words sum = a + sines[step];
    switch (step / 16) {
      case 0: sum += blocks[step] + (d ^ (b & (c ^ d))); break;
      case 1: sum += blocks[(5 * step + 1) % 16] + (c ^ (d & (b ^ c))); break;
      case 2: sum += blocks[(3 * step + 5) % 16] + (b ^ c ^ d); break;
      default: sum += blocks[7 * step % 16] + (c ^ (b | ~d));
    }
    const u32 rotation = rotations[step / 16 * 4 + step % 4];
    a = d;
    d = c;
    c = b;
    b += sum << rotation | sum >> (32 - rotation);
  }
  state[0] += a;
  state[1] += b;
  state[2] += c;
  state[3] += d;
}

// Puts the block at `offset` of the padded text into one lane, and returns whether it is the last.
[[gnu::always_inline]] inline bool load_block(std::string_view text, size_t offset, Blocks& blocks,
                                              size_t lane) {
  std::array<char, block_size> padded{};
  const bool is_last = text.size() + 1 + sizeof(u64) <= offset + block_size;
  if (offset + block_size <= text.size()) {
    std::memcpy(padded.data(), &text[offset], block_size);
  } else if (offset <= text.size()) {
    padded[text.copy(padded.data(), block_size, offset)] = '\x80';
  }
  if (is_last) store<u64>(&padded[block_size - sizeof(u64)], 8 * text.size());
  for (size_t i = 0; i < std::size(blocks); ++i) blocks[i][lane] = load<u32>(&padded[i * sizeof(u32)]);
  return is_last;
}

[[gnu::always_inline]] inline void hash_each(std::span<const std::string_view> texts, u64* hashes) {
  constexpr std::array<u32, 4> start = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
  struct Lane {
    size_t text = 0;
    size_t offset = 0;
    bool is_done = true;
  };
  std::array<Lane, lanes> at;
  State state{};
  Blocks blocks{};
  for (size_t next = 0, finished = 0; finished < texts.size();) {
    for (size_t lane = 0; lane < lanes; ++lane) {
      if (at[lane].is_done) {
        at[lane] = {.text = next++};
        for (size_t i = 0; i < start.size(); ++i) state[i][lane] = start[i];
      }
      if (at[lane].text >= texts.size()) continue;
      at[lane].is_done = load_block(texts[at[lane].text], at[lane].offset, blocks, lane);
      at[lane].offset += block_size;
    }
    compress(state, blocks);
    for (size_t lane = 0; lane < lanes; ++lane) {
      if (!at[lane].is_done || at[lane].text >= texts.size()) continue;
      hashes[at[lane].text] = u64{state[1][lane]} << 32U | state[0][lane];
      ++finished;
    }
  }
}

}  // namespace profuse::md5
