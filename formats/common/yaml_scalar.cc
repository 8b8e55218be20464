#include "formats/common/yaml_scalar.h"

#include <algorithm>
#include <cstdlib>
#include <set>

#include <fmt/format.h>

#include "formats/common/integers.h"
#include "formats/common/text.h"

namespace profuse::yaml {
namespace {

bool is_word_byte(char c) { return std::isalnum(static_cast<u8>(c)) != 0 || c == '_'; }

bool can_be_plain(std::string_view text) {
  static const std::set<std::string_view> keywords = {"null", "true", "false", "yes", "no",
                                                      "on",   "off",  "y",     "n"};
  const auto is_safe = [](char c) { return is_word_byte(c) || c == '.' || c == '-' || c == ' '; };
  if (text.empty() || !is_word_byte(text.front()) || text.back() == ' ' ||
      !std::ranges::all_of(text, is_safe)) {
    return false;
  }
  if (text.front() == '_') return true;
  const std::string lower = in_lower_case(text);
  char* number_end = nullptr;
  static_cast<void>(std::strtod(lower.c_str(), &number_end));
  return *number_end != '\0' && !keywords.contains(lower);
}

// Removes and returns the first code point of `text`, which must be valid UTF-8.
u32 take_character(std::string_view& text) {
  const auto lead = static_cast<u8>(text.front());
  const size_t size = std::clamp<size_t>(std::countl_one(lead), 1, text.size());
  u32 character = size == 1 ? lead : lead & (0x7fU >> size);
  for (const char byte : text.substr(1, size - 1))
    character = character << 6U | (static_cast<u8>(byte) & 0x3fU);
  text.remove_prefix(size);
  return character;
}

bool is_printable_ascii(u32 character) { return character >= ' ' && character <= '~'; }

}  // namespace

std::string quote(std::string_view text) {
  if (can_be_plain(text)) return std::string(text);
  std::string quoted;
  if (std::ranges::all_of(text, [](u8 c) { return is_printable_ascii(c); })) {
    for (const char c : text) quoted.append(c == '\'' ? 2 : 1, c);
    return "'" + quoted + "'";
  }
  while (!text.empty()) {
    const u32 character = take_character(text);
    const bool stands = is_printable_ascii(character) && character != '"' && character != '\\';
    if (stands) quoted += static_cast<char>(character);
    if (!stands)
      quoted +=
          character <= 0xffff ? fmt::format("\\u{:04X}", character) : fmt::format("\\U{:08X}", character);
  }
  return '"' + quoted + '"';
}

}  // namespace profuse::yaml
