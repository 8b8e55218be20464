// Text as people and their editors save it: a byte-order mark, CRLF, trailing spaces, no last newline.
#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/common/error.h"

namespace profuse {

std::string_view without_utf8_mark(std::string_view text);

// The same, but UTF-16 is refused by name.
std::string_view without_byte_order_mark(std::string_view text);

// The message for text in which a CR alone ends a line, or nothing for any other bytes.
std::optional<Message> find_cr_line_end(std::string_view bytes);

constexpr bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

std::string_view trim(std::string_view text);
inline std::string_view trim_end(std::string_view text) {
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separator);

// `count` pieces of about one size, each of whole lines. Some may be empty.
std::vector<std::string_view> split_at_lines(std::string_view text, size_t count);

// Removes the first line from `text` and returns it without its newline.
inline std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

// The line on which the byte at `offset` stands.
Place line_at(std::string_view text, size_t offset);

// `error`, placed on the line where `part` of `file` starts.
Error placed_at_line_of(std::string_view file, std::string_view part, const Error& error);

// Runs `read`, and places any Error from it so. Lines are counted only then.
template <class Read>
auto at_line_of(std::string_view file, std::string_view part, const Read& read) {
  try {
    return read();
  } catch (const Error& error) {
    throw placed_at_line_of(file, part, error);
  }
}

// No more of `text` than a message should quote.
std::string excerpt(std::string_view text);

// The number that `text` spells, if it is nothing but digits and the number fits.
template <std::integral T = u64>
std::optional<T> parse_number(std::string_view text, int base = 10) {
  T value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, status] = std::from_chars(text.data(), end, value, base);
  if (status != std::errc() || stop != end) return std::nullopt;
  return value;
}

// Removes the decimal number that `text` starts with, if it does and the number fits. For hot loops.
inline std::optional<u64> take_decimal(std::string_view& text) {
  constexpr size_t safe_digits = 19;
  u64 number = 0;
  size_t digits = 0;
  for (; digits < text.size() && static_cast<u8>(text[digits] - '0') <= 9; ++digits)
    number = 10 * number + static_cast<u8>(text[digits] - '0');
  if (digits == 0 || (digits > safe_digits && !parse_number(text.substr(0, digits)))) return std::nullopt;
  text.remove_prefix(digits);
  return number;
}

// As parse_number, but hexadecimal after 0x and octal after 0, as LLVM reads numbers.
std::optional<u64> parse_c_number(std::string_view text);

std::string to_hex(std::string_view bytes);

// "212 B", "1.5 MiB"
std::string in_units(u64 bytes);

// "1 file", "2 files"
std::string plural(u64 count, std::string_view noun);

}  // namespace profuse
