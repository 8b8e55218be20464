// Fixed-width integers, and loads that need no alignment.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace profuse {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i32 = std::int32_t;
using i64 = std::int64_t;
__extension__ using u128 = unsigned __int128;
using std::size_t;

template <std::unsigned_integral T>
constexpr T swap_bytes(T value) {
  if constexpr (sizeof(T) == 8) return __builtin_bswap64(value);
  if constexpr (sizeof(T) == 4) return __builtin_bswap32(value);
  if constexpr (sizeof(T) == 2) return __builtin_bswap16(value);
  return value;
}

// Converts between the host's byte order and `order`, in either direction.
template <std::unsigned_integral T>
constexpr T in_order(T value, std::endian order) {
  return order == std::endian::native ? value : swap_bytes(value);
}

template <std::unsigned_integral T>
T load(const char* bytes, std::endian order = std::endian::little) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return in_order(value, order);
}

template <std::unsigned_integral T>
void store(char* bytes, T value, std::endian order = std::endian::little) {
  value = in_order(value, order);
  std::memcpy(bytes, &value, sizeof value);
}

// Returns how many bytes of padding bring `size` up to a multiple of eight.
constexpr u64 padding_to_8(u64 size) { return -size & 7U; }

}  // namespace profuse
