// Helpers for text as people and editors save it: with a byte-order mark, CRLF, trailing spaces or no final
// newline.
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

// Removes a UTF-8 byte-order mark, and throws an Error that says so if the text is UTF-16.
std::string_view without_byte_order_mark(std::string_view text);

// Returns a message if `bytes` are text in which a lone CR ends a line, and otherwise nothing.
std::optional<Message> find_cr_line_end(std::string_view bytes);

constexpr bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

inline std::string_view leading_digits(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, is_digit)};
}

// Only ASCII letters change.
std::string in_lower_case(std::string_view text);
std::string in_upper_case(std::string_view text);

std::string_view trim(std::string_view text);
inline std::string_view trim_end(std::string_view text) {
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separator);

// Splits `text` into `count` pieces of whole lines and of about equal size. Some may be empty.
std::vector<std::string_view> split_at_lines(std::string_view text, size_t count);

// Removes the first line from `text` and returns it without its newline.
inline std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

// Returns the line that holds the byte at `offset`.
Place line_at(std::string_view text, size_t offset);

// Returns `error` with its place set to the line of `file` on which `part` starts.
Error placed_at_line_of(std::string_view file, std::string_view part, const Error& error);

// Runs `read`, and places any Error from it on the line where `part` starts. Lines are counted only on
// failure.
template <class Read>
auto at_line_of(std::string_view file, std::string_view part, const Read& read) {
  try {
    return read();
  } catch (const Error& error) {
    throw placed_at_line_of(file, part, error);
  }
}

// Returns `text`, shortened if it is too long to quote in a message.
std::string excerpt(std::string_view text);

// Parses `text` as a number. Returns nothing unless all of it is digits and the number fits in T.
template <std::integral T = u64>
std::optional<T> parse_number(std::string_view text, int base = 10) {
  T value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, status] = std::from_chars(text.data(), end, value, base);
  if (status != std::errc() || stop != end) return std::nullopt;
  return value;
}

// Removes and returns the decimal number at the start of `text`, or returns nothing if there is none that
// fits in 64 bits. It is meant for hot loops.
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
// Returns nothing unless `text` is one or more pairs of hexadecimal digits.
std::optional<std::string> from_hex(std::string_view text);

// "212 B", "1.5 MiB"
std::string in_units(u64 bytes);

// "1 file", "2 files"
std::string plural(u64 count, std::string_view noun);

}  // namespace profuse
