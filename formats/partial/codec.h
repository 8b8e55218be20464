// How a partial merge stores a value, by its type:
//
//   an integer, a bool or an enum   ULEB128; a 128-bit integer is its low half, then its high half
//   a string                        its length, then its bytes
//   a list, set or map              how many items, then the items; a map's are pairs
//   a pair, an array or a struct    its members in order. Members lists those of a struct.
//
// The encoder and the decoder use the same list of members, so they cannot disagree. Changing a list changes
// the file format.
#pragma once

#include <array>
#include <bitset>
#include <map>
#include <ranges>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "formats/common/reader.h"
#include "formats/common/writer.h"

namespace profuse::partial {

// Specialised for each struct, with a static function of(value) that ties its members.
template <class Struct>
struct Members;

template <class First, class Second>
struct Members<std::pair<First, Second>> {
  static auto of(auto& pair) { return std::tie(pair.first, pair.second); }
};

template <class T>
concept Listed = requires(T list) { list.begin(), list.clear(); };
template <class T>
concept Fixed = std::ranges::range<T> && !Listed<T>;

class Encoder {
 public:
  template <class... Values>
  void operator()(const Values&... values) {
    (put(values), ...);
  }
  void bytes(std::string_view bytes) { out_.bytes(bytes); }
  std::string take() { return out_.take(); }

 private:
  template <class T>
  void put(const T& value) {
    if constexpr (std::is_same_v<T, u128>) {
      (*this)(static_cast<u64>(value), static_cast<u64>(value >> 64U));
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      out_.uleb128(static_cast<u64>(value));
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      out_.uleb128(value.size());
      out_.bytes(value);
    } else if constexpr (requires { value.to_ullong(); }) {
      out_.uleb128(value.to_ullong());
    } else if constexpr (std::ranges::range<T>) {
      if constexpr (Listed<T>) out_.uleb128(value.size());
      for (const auto& item : value) put(item);
    } else {
      std::apply([&](const auto&... members) { (*this)(members...); }, Members<T>::of(value));
    }
  }

  Writer out_;
};

// A decoded string_view points into `bytes`.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : in_(Reader(bytes).within(bytes, "the partial merge")) {}

  template <class... Values>
  void operator()(Values&... values) {
    (get(values), ...);
  }
  template <class T>
  T read() {
    T value{};
    get(value);
    return value;
  }
  Reader& reader() { return in_; }

  // Throws an Error unless `holds`. The checksum has already passed, so only a faulty writer can cause one.
  void require(bool holds, const char* what) const {
    if (!holds) throw damaged(in_.place(), "the partial merge has {} before this point", what);
  }

 private:
  template <class T>
  struct Item {
    using Type = typename T::value_type;
  };
  template <class Key, class Value, class Order>
  struct Item<std::map<Key, Value, Order>> {
    using Type = std::pair<Key, Value>;
  };

  template <class T>
  void get(T& value) {
    if constexpr (std::is_same_v<T, u128>) {
      value = read<u64>();
      value |= u128{read<u64>()} << 64U;
    } else if constexpr (std::is_enum_v<T>) {
      value = static_cast<T>(read<std::underlying_type_t<T>>());
    } else if constexpr (std::is_integral_v<T>) {
      const u64 number = in_.uleb128("a number");
      value = static_cast<T>(number);
      require(static_cast<u64>(value) == number, "a number that is too large");
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      value = in_.bytes(read<u64>(), "a string");
    } else if constexpr (requires { value.to_ullong(); }) {
      value = read<u64>();
    } else if constexpr (Listed<T>) {
      for (u64 count = read<u64>(); count > 0; --count)
        value.insert(value.end(), read<typename Item<T>::Type>());
    } else if constexpr (Fixed<T>) {
      for (auto& item : value) get(item);
    } else {
      std::apply([&](auto&... members) { (*this)(members...); }, Members<T>::of(value));
    }
  }

  Reader in_;
};

}  // namespace profuse::partial
