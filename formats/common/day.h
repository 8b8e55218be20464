// Calendar days, in UTC.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace profuse {

using Day = std::chrono::sys_days;

inline constexpr Day first_day = std::chrono::year(1970) / 1 / 1;
inline constexpr Day last_day = std::chrono::year(9999) / 12 / 31;

Day today();

// "2026-03-09"
std::string spell(Day day);

// Takes the year first: 2026-03-09, 2026-3-9, 2026/03/09, 2026.03.09 or 20260309. Returns nothing for any
// other text, since the order of a day and a month cannot be told from it.
std::optional<Day> parse_day(std::string_view text);

}  // namespace profuse
