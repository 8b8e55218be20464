#include "formats/common/text.h"

#include <algorithm>
#include <cctype>

namespace profuse::diag {
constexpr Diagnostic utf16_text{"utf16-text", "convert it with `iconv -f UTF-16 -t UTF-8`"};
constexpr Diagnostic cr_line_ends{"cr-line-ends", "convert it with `tr '\\r' '\\n'`"};
}  // namespace profuse::diag

namespace profuse {

std::string_view without_utf8_mark(std::string_view text) {
  constexpr std::string_view mark = "\xef\xbb\xbf";
  return text.starts_with(mark) ? text.substr(mark.size()) : text;
}

std::string_view without_byte_order_mark(std::string_view text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    throw Error(diag::utf16_text, "the text is in UTF-16");
  }
  return without_utf8_mark(text);
}

std::optional<Message> find_cr_line_end(std::string_view bytes) {
  const std::string_view text = trim_end(without_utf8_mark(bytes));
  const auto is_control = [](char c) { return static_cast<u8>(c) < ' ' && !is_blank(c); };
  const auto ends_line = [](char c, char next) { return c == '\r' && next != '\r' && next != '\n'; };
  if (std::ranges::any_of(text, is_control)) return std::nullopt;
  const auto offset = static_cast<size_t>(std::ranges::adjacent_find(text, ends_line) - text.begin());
  if (offset == text.size()) return std::nullopt;
  return Message(diag::cr_line_ends, line_at(text, offset),
                 "the text has CR line ends, but lines must end in LF or CRLF");
}

std::string in_lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), [](u8 c) { return static_cast<char>(std::tolower(c)); });
  return lower;
}

std::string in_upper_case(std::string_view text) {
  std::string upper(text);
  std::ranges::transform(upper, upper.begin(), [](u8 c) { return static_cast<char>(std::toupper(c)); });
  return upper;
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  return trim_end(text);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  for (size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + separator.size());
  }
  parts.push_back(text);
  return parts;
}

std::vector<std::string_view> split_at_lines(std::string_view text, size_t count) {
  std::vector<std::string_view> pieces;
  for (; count > 0; --count) {
    const size_t newline = text.find('\n', text.size() / count);
    pieces.push_back(text.substr(0, newline == std::string_view::npos ? newline : newline + 1));
    text.remove_prefix(pieces.back().size());
  }
  return pieces;
}

Place line_at(std::string_view text, size_t offset) {
  return at_line(1 + static_cast<u64>(std::ranges::count(text.substr(0, offset), '\n')));
}

Error placed_at_line_of(std::string_view file, std::string_view part, const Error& error) {
  Message message = error.message();
  message.place = line_at(file, static_cast<size_t>(part.data() - file.data()));
  return Error(std::move(message));
}

std::optional<u64> parse_c_number(std::string_view text) {
  if (text.starts_with("0x") || text.starts_with("0X")) return parse_number(text.substr(2), 16);
  return parse_number(text, text.starts_with('0') ? 8 : 10);
}

std::string excerpt(std::string_view text) {
  constexpr size_t longest = 60;
  return text.size() <= longest ? std::string(text) : fmt::format("{}...", text.substr(0, longest));
}

std::string to_hex(std::string_view bytes) {
  std::string hex;
  for (const char byte : bytes) hex += fmt::format("{:02x}", static_cast<u8>(byte));
  return hex;
}

std::optional<std::string> from_hex(std::string_view text) {
  if (text.empty() || text.size() % 2 != 0) return std::nullopt;
  std::string bytes;
  for (; !text.empty(); text.remove_prefix(2)) {
    const std::optional<u8> byte = parse_number<u8>(text.substr(0, 2), 16);
    if (!byte) return std::nullopt;
    bytes += static_cast<char>(*byte);
  }
  return bytes;
}

std::string in_units(u64 bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  auto size = static_cast<double>(bytes) / 1024;
  for (const char* unit : {"KiB", "MiB", "GiB"}) {
    if (size < 1024) return fmt::format("{:.1f} {}", size, unit);
    size /= 1024;
  }
  return fmt::format("{:.1f} TiB", size);
}

std::string plural(u64 count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace profuse
