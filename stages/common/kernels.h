// The loops that touch every byte of every input, compiled once for each instruction set.
#pragma once

#include <span>
#include <string_view>

#include "formats/common/integers.h"

namespace profuse {

// Words are 64 bits wide and in the host's byte order. Those behind a `const char*` need no alignment.
struct Kernels {
  using HashEach = void (*)(std::span<const std::string_view> texts, u64* hashes);

  std::string_view name;

  // Whether `words` words agree in the bits of `mask`, which repeats every `period` words.
  bool (*equal_where)(const char* a, const char* b, size_t words, const u64* mask, size_t period);

  // The bitwise OR of all words.
  u64 (*any_bits)(const char* words, size_t count);

  // sums[i] += weight * counts[i], saturating.
  void (*add)(u64* sums, const char* counts, size_t count, u64 weight);

  // hashes[i] = md5_hash(texts[i]).
  HashEach md5;
};

// The kernels that this processor can run, fastest first. The last is "portable".
std::span<const Kernels> available_kernels();

// Throws an Error that lists the choices if this processor has no such kernels.
const Kernels& kernels_named(std::string_view name);

}  // namespace profuse
