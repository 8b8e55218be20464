// Each loop is written once, in a form that compilers vectorise, and inlined into a function for each
// instruction set. Nothing else in the program is built for more than the baseline processor, which on 64-bit
// Arm already has NEON.
#include "stages/common/kernels.h"

#include <algorithm>
#include <vector>

#include "formats/common/counts.h"
#include "formats/common/error.h"
#include "stages/common/md5_lanes.h"

namespace profuse {
namespace {

[[gnu::always_inline]] inline u64 word(const char* words, size_t i) {
  return load<u64>(words + 8 * i, std::endian::native);
}

[[gnu::always_inline]] inline bool equal_where(const char* a, const char* b, size_t words, const u64* mask,
                                               size_t period) {
  for (size_t start = 0; start < words; start += period) {
    const size_t count = std::min(period, words - start);
    u64 differences = 0;
    for (size_t i = 0; i < count; ++i) differences |= (word(a, start + i) ^ word(b, start + i)) & mask[i];
    if (differences != 0) return false;
  }
  return true;
}

[[gnu::always_inline]] inline u64 any_bits(const char* words, size_t count) {
  u64 bits = 0;
  for (size_t i = 0; i < count; ++i) bits |= word(words, i);
  return bits;
}

[[gnu::always_inline]] inline void add_block(u64* __restrict sums, const char* __restrict counts,
                                             size_t count, u64 weight, u64 largest_factor) {
  if (weight == 1) {
    for (size_t i = 0; i < count; ++i) sums[i] = saturating_add(sums[i], word(counts, i));
    return;
  }
  for (size_t i = 0; i < count; ++i) {
    const u64 value = word(counts, i);
    sums[i] = saturating_add(sums[i], value > largest_factor ? saturated : value * weight);
  }
}

// Skips blocks of zeros, which keeps most sums out of the CPU cache: one run executes little of a program.
[[gnu::always_inline]] inline void add(u64* sums, const char* counts, size_t count, u64 weight) {
  constexpr size_t block = 64;
  const u64 largest_factor = saturated / weight;
  size_t i = 0;
  for (; i + block <= count; i += block) {
    if (any_bits(counts + 8 * i, block) != 0)
      add_block(sums + i, counts + 8 * i, block, weight, largest_factor);
  }
  add_block(sums + i, counts + 8 * i, count - i, weight, largest_factor);
}

#ifdef __x86_64__
template <auto loop, class... Args>
[[gnu::target("avx512f,avx512dq,avx512vl")]] auto with_avx512(Args... args) {
  return loop(args...);
}

template <auto loop, class... Args>
[[gnu::target("avx2")]] auto with_avx2(Args... args) {
  return loop(args...);
}
#endif

std::vector<Kernels> detect() {
  std::vector<Kernels> kernels;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl")) {
    kernels.push_back({"avx512", with_avx512<equal_where>, with_avx512<any_bits>, with_avx512<add>,
                       with_avx512<md5::hash_each>});
  }
  if (__builtin_cpu_supports("avx2")) {
    kernels.push_back(
        {"avx2", with_avx2<equal_where>, with_avx2<any_bits>, with_avx2<add>, with_avx2<md5::hash_each>});
  }
#endif
  kernels.push_back({"portable", equal_where, any_bits, add, md5::hash_each});
  return kernels;
}

}  // namespace

std::span<const Kernels> available_kernels() {
  static const std::vector<Kernels> kernels = detect();
  return kernels;
}

const Kernels& kernels_named(std::string_view name) {
  std::string choices;
  for (const Kernels& kernels : available_kernels()) {
    if (kernels.name == name) return kernels;
    choices += fmt::format("{}{}", choices.empty() ? "" : ", ", kernels.name);
  }
  throw Error(diag::invalid_value, "this processor has no kernel named '{}', only {}", name, choices);
}

}  // namespace profuse
