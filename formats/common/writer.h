// Builds binary output in memory.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/common/integers.h"

namespace profuse {

// A file's bytes, as the pieces that were written in parallel.
using Pieces = std::vector<std::string>;

inline u64 total_size(const Pieces& pieces) {
  u64 size = 0;
  for (const std::string& piece : pieces) size += piece.size();
  return size;
}

inline std::string joined(const Pieces& pieces) {
  std::string bytes;
  bytes.reserve(total_size(pieces));
  for (const std::string& piece : pieces) bytes += piece;
  return bytes;
}

inline void append(Pieces& pieces, Pieces more) {
  for (std::string& piece : more) pieces.push_back(std::move(piece));
}

class Writer {
 public:
  explicit Writer(std::endian order = std::endian::little) : order_(order) {}

  [[nodiscard]] size_t size() const { return size_; }

  // The caller names the width: write<u32>(n).
  template <std::unsigned_integral T>
  void write(std::type_identity_t<T> value) {
    store<T>(extend(sizeof(T)), value, order_);
  }

  // Fills in a field whose value is known only after what follows it was written.
  template <std::unsigned_integral T>
  void patch(size_t offset, std::type_identity_t<T> value) {
    store<T>(&bytes_[offset], value, order_);
  }

  void bytes(std::string_view bytes) { std::copy(bytes.begin(), bytes.end(), extend(bytes.size())); }
  void zeros(size_t count) { extend(count); }

  // Writes `bytes`, then pads them with zeros to a multiple of eight.
  void padded(std::string_view bytes) {
    this->bytes(bytes);
    zeros(padding_to_8(bytes.size()));
  }

  void uleb128(u64 value) {
    for (; value >= 0x80; value >>= 7U) write<u8>(static_cast<u8>(value | 0x80U));
    write<u8>(static_cast<u8>(value));
  }

  // Makes room for `size` bytes in all.
  void reserve(size_t size) { bytes_.resize(std::max(size, bytes_.size())); }

  [[nodiscard]] std::string take() {
    bytes_.resize(std::exchange(size_, 0));
    return std::exchange(bytes_, {});
  }

 private:
  // The string is kept longer than `size_` and zero-filled, so that a write is one comparison and one store.
  char* extend(size_t count) {
    if (count > bytes_.size() - size_) bytes_.resize(std::max(size_ + count, 2 * bytes_.size()));
    return bytes_.data() + std::exchange(size_, size_ + count);
  }

  std::string bytes_;
  size_t size_ = 0;
  std::endian order_;
};

}  // namespace profuse
