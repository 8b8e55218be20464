// The bounds-checked reader for all binary input: a view that shrinks as it is read, and that knows its
// offset in the file. Every read names what it is reading, for the error message if the bytes run out.
#pragma once

#include <string_view>

#include "formats/common/error.h"
#include "formats/common/integers.h"

namespace profuse {

class Reader {
 public:
  explicit Reader(std::string_view file, std::endian order = std::endian::little)
      : origin_(file.data()), rest_(file), order_(order) {}

  // Returns a reader of `part`, which lies in the same file. Reading past the end of a part is reported as
  // damage, not as truncation.
  [[nodiscard]] Reader within(std::string_view part, const char* part_name) const {
    Reader reader = *this;
    reader.rest_ = part;
    reader.part_name_ = part_name;
    return reader;
  }

  // Returns a reader that starts at `offset` in the file and ends where this one does.
  [[nodiscard]] Reader at(u64 offset, const char* what) const;
  // Returns the bytes from this reader's position to that of `end`.
  [[nodiscard]] std::string_view up_to(const Reader& end, const char* what) const;

  void set_order(std::endian order) { order_ = order; }

  [[nodiscard]] bool empty() const { return rest_.empty(); }
  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] Place place() const { return place_of(rest_.data()); }
  [[nodiscard]] Place place_of(const char* byte) const {
    return at_offset(reinterpret_cast<std::uintptr_t>(byte) - reinterpret_cast<std::uintptr_t>(origin_));
  }

  std::string_view bytes(u64 size, const char* what) {
    if (size > rest_.size()) fail_short(size, what);
    const std::string_view taken(rest_.data(), size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view array(u64 count, u64 element_size, const char* what) {
    require(count, element_size, what);
    return bytes(count * element_size, what);
  }

  // Checks that `count` things of at least `min_size` bytes can follow, before anyone allocates for them.
  void require(u64 count, u64 min_size, const char* what) const {
    const u128 size = u128{count} * min_size;
    if (size > rest_.size()) fail_short(size, what);
  }

  // Returns the next `size` bytes, and skips the padding that brings them to a multiple of eight.
  std::string_view padded(u64 size, const char* what) {
    const std::string_view taken = bytes(size, what);
    bytes(padding_to_8(size), "padding");
    return taken;
  }

  template <std::unsigned_integral T>
  T read(const char* what) {
    return load<T>(bytes(sizeof(T), what).data(), order_);
  }

  u64 uleb128(const char* what) {
    return !rest_.empty() && static_cast<u8>(rest_.front()) < 0x80 ? read<u8>(what) : long_uleb128(what);
  }
  void skip_zeros();

 private:
  u64 long_uleb128(const char* what);
  [[noreturn]] void fail_short(u128 size, const char* what) const;

  const char* origin_;
  std::string_view rest_;
  std::endian order_;
  const char* part_name_ = nullptr;
};

}  // namespace profuse
