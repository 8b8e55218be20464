#include "stages/common/option_values.h"

#include <algorithm>
#include <charconv>

#include <fmt/ranges.h>

#include "formats/common/counts.h"
#include "formats/common/error.h"
#include "formats/common/text.h"

namespace profuse {
namespace {

// Returns the number that the text starts with, and the rest in capitals.
std::pair<std::optional<u64>, std::string> split_unit(const std::string& text) {
  const size_t digits = leading_digits(text).size();
  return {parse_number(std::string_view(text).substr(0, digits)), in_upper_case(text.substr(digits))};
}

}  // namespace

u64 parse_in_range(const std::string& text, u64 least, u64 most) {
  const std::optional<u64> number = parse_number(text);
  if (!number || *number < least || *number > most) {
    throw Error(diag::invalid_value, "'{}' is not a whole number from {} to {}", text, least, most);
  }
  return *number;
}

double parse_real(std::string_view text, double most) {
  double number = -1;
  const char* end = text.data() + text.size();
  const bool is_in_range =
      std::from_chars(text.data(), end, number).ptr == end && number >= 0 && number <= most;
  if (!is_in_range) throw Error(diag::invalid_value, "'{}' is not a number from 0 to {}", text, most);
  return number;
}

double parse_percentage(const std::string& text) {
  return parse_real(std::string_view(text).substr(0, text.size() - (text.ends_with('%') ? 1 : 0)), 100);
}

u64 parse_size(const std::string& text) {
  const auto [number, suffix] = split_unit(text);
  u64 unit = 1;
  for (const std::string letter : {"", "K", "M", "G", "T"}) {
    const bool matches = suffix == letter || suffix == letter + "B" || (unit > 1 && suffix == letter + "IB");
    if (number && *number > 0 && matches) return saturating_multiply(*number, unit);
    unit <<= 10U;
  }
  throw Error(diag::invalid_value, "'{}' is not a size such as 4096, 512M or 2G", text);
}

Day parse_date(const std::string& text) {
  if (const std::optional<Day> day = parse_day(text)) return *day;
  throw Error(diag::invalid_value, "'{}' is not a date with the year first, such as 2026-03-09", text);
}

std::chrono::hours parse_period(const std::string& text) {
  constexpr u64 most = 1'000'000;
  const auto [number, unit] = split_unit(text);
  for (const auto& [name, hours] : {std::pair{"DAYS", 24}, {"HOURS", 1}, {"WEEKS", 7 * 24}}) {
    if (number > 0 && number <= most && std::string_view(name).starts_with(unit))
      return std::chrono::hours(number.value_or(0) * hours);
  }
  throw Error(diag::invalid_value, "'{}' is not a period such as 7d, 2w or 36h", text);
}

std::chrono::days parse_days(const std::string& text) {
  const std::chrono::hours period = parse_period(text);
  const auto days = std::chrono::floor<std::chrono::days>(period);
  if (days != period) throw Error(diag::invalid_value, "'{}' is not a whole number of days", text);
  return days;
}

bool parse_bool(const std::string& text) {
  if (text == "True" || text == "TRUE" || text == "1") return true;
  if (text == "False" || text == "FALSE" || text == "0") return false;
  return parse_choice<bool>(text, {{"true", true}, {"false", false}});
}

std::vector<std::string> numbers_between(u64 least, u64 most) {
  std::vector<std::string> numbers;
  for (u64 number = least; number <= most; ++number) numbers.push_back(std::to_string(number));
  return numbers;
}

size_t find_choice(std::string_view text, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, text);
  if (found != names.end()) return static_cast<size_t>(found - names.begin());
  if (names.size() == 2)
    throw Error(diag::invalid_value, "'{}' is neither {} nor {}", text, names[0], names[1]);
  throw Error(diag::invalid_value, "'{}' is none of {} and {}", text,
              fmt::to_string(fmt::join(names.first(names.size() - 1), ", ")), names.back());
}

}  // namespace profuse
