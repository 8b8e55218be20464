#include "pipeline/cli/drop_in/lcov/substitution.h"

#include <regex>

#include "formats/common/text.h"
#include "pipeline/cli/option_parser.h"

namespace profuse::cli {
namespace {

bool is_word_character(char c) { return c == '_' || std::isalnum(static_cast<u8>(c)) != 0; }

bool is_among(char c, std::string_view characters) { return characters.find(c) != std::string_view::npos; }

// Splits at each delimiter that no backslash escapes.
std::vector<std::string> split_unescaped(std::string_view text, char delimiter) {
  std::vector<std::string> parts(1);
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == delimiter) {
      parts.emplace_back();
      continue;
    }
    if (text[i] == '\\' && i + 1 < text.size()) parts.back() += text[i++];
    parts.back() += text[i];
  }
  return parts;
}

// std::regex would take an escape that it does not know for a letter, and a variable for text.
bool means_the_same_as_in_perl(std::string_view pattern, char delimiter) {
  for (size_t i = 0; i + 1 < pattern.size(); ++i) {
    const char next = pattern[i + 1];
    if (is_among(pattern[i], "$@") && (is_word_character(next) || next == '{')) return false;
    if (is_among(pattern[i], "*+?}") && next == '+') return false;
    if (pattern[i] != '\\') continue;
    ++i;
    if (is_word_character(next) && !is_among(next, "dDwWsSbBt123456789")) return false;
    if (next == delimiter && is_among(delimiter, "|.*+?^$")) return false;
  }
  return true;
}

// Returns the replacement as regex_replace spells it, or nothing if it has more than text and groups.
std::optional<std::string> translate_replacement(const std::string& replacement) {
  static const std::regex part(R"([$\\]([1-9])(?!\d)|\$\{([1-9])\}|\\(\W)|([^$@\\]))");
  std::string format;
  for (auto next = replacement.begin(); next != replacement.end();) {
    std::smatch found;
    if (!std::regex_search(next, replacement.end(), found, part, std::regex_constants::match_continuous))
      return std::nullopt;
    const std::string group = found.str(1) + found.str(2);
    const std::string text = found.str(3) + found.str(4);
    format += group.empty() ? text : "$0" + group;
    if (text == "$") format += '$';
    next = found[0].second;
  }
  return format;
}

}  // namespace

std::function<std::string(const std::string&)> parse_substitution(std::string_view text) {
  const auto unsupported = [&] {
    return Error(diag::unsupported_option, "profuse does not support the substitution '{}'", text);
  };
  if (text.size() < 2 || text[0] != 's' || is_word_character(text[1]) || is_among(text[1], "\\'([{< "))
    throw unsupported();
  const std::vector<std::string> parts = split_unescaped(text.substr(2), text[1]);
  if (parts.size() != 3 || parts[2].find_first_not_of("gi") != std::string::npos) throw unsupported();
  const std::optional<std::string> format = translate_replacement(parts[1]);
  if (!format || !means_the_same_as_in_perl(parts[0], text[1])) throw unsupported();
  std::regex pattern;
  try {
    pattern.assign(parts[0], is_among('i', parts[2]) ? std::regex::icase : std::regex::ECMAScript);
  } catch (const std::regex_error&) {
    throw unsupported();
  }
  const auto flags = is_among('g', parts[2]) ? std::regex_constants::format_default
                                             : std::regex_constants::format_first_only;
  return [pattern, format = *format, flags](const std::string& path) {
    constexpr size_t longest = 4096;  // std::regex recurses for each character
    if (path.size() > longest)
      throw Error(diag::format_limit, "--substitute takes paths of up to {} bytes, but one has {}", longest,
                  path.size());
    return std::regex_replace(path, pattern, format, flags);
  };
}

}  // namespace profuse::cli
