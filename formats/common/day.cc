#include "formats/common/day.h"

#include "formats/common/text.h"

namespace profuse {

Day today() { return std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now()); }

std::string spell(Day day) {
  const std::chrono::year_month_day date(day);
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                     static_cast<unsigned>(date.day()));
}

std::optional<Day> parse_day(std::string_view text) {
  text = trim(text);
  if (text.size() < 8) return std::nullopt;
  std::vector<std::string_view> fields = {text.substr(0, 4), text.substr(4, 2), text.substr(6)};
  if (text.find_first_of("-/.") == 4) {
    fields = split(text, text.substr(4, 1));
  } else if (text.size() != 8) {
    return std::nullopt;
  }
  if (fields.size() != 3) return std::nullopt;
  const std::chrono::year_month_day date(std::chrono::year(parse_number<u16>(fields[0]).value_or(0)),
                                         std::chrono::month(parse_number<u8>(fields[1]).value_or(0)),
                                         std::chrono::day(parse_number<u8>(fields[2]).value_or(0)));
  return date.ok() && Day(date) >= first_day ? std::optional(Day(date)) : std::nullopt;
}

}  // namespace profuse
