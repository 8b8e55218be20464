// Text as people and their editors save it: a byte-order mark, CRLF, trailing spaces, no last newline.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

#include "formats/common/integers.h"

namespace profuse {

// Drops a UTF-8 byte-order mark. UTF-16 is refused by name.
std::string_view without_byte_order_mark(std::string_view text);

constexpr bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

std::string_view trim(std::string_view text);

// Removes the first line from `text` and returns it without its newline.
std::string_view take_line(std::string_view& text);

// The number that `text` spells, if it is nothing but digits and the number fits.
template <std::integral T = u64>
std::optional<T> parse_number(std::string_view text, int base = 10) {
  T value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, status] = std::from_chars(text.data(), end, value, base);
  if (status != std::errc() || stop != end) return std::nullopt;
  return value;
}

std::string to_hex(std::string_view bytes);

// "1 file", "2 files"
std::string plural(u64 count, std::string_view noun);

}  // namespace profuse
