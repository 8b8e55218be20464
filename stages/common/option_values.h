// Parsers for the values of options.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/common/day.h"
#include "formats/common/integers.h"

namespace profuse {

// These all throw an Error that says what was expected.
u64 parse_in_range(const std::string& text, u64 least, u64 most);
double parse_real(std::string_view text, double most);
double parse_percentage(const std::string& text);  // with or without a % sign
u64 parse_size(const std::string& text);           // bytes, or with K, M, G or T for powers of 1024
Day parse_date(const std::string& text);
std::chrono::hours parse_period(const std::string& text);  // days, or with h, d or w; above zero
std::chrono::days parse_days(const std::string& text);     // the same, but whole days

bool parse_bool(const std::string& text);

// The position of `text` among `names`.
size_t find_choice(std::string_view text, std::span<const std::string_view> names);

template <class Value>
using Choices = std::vector<std::pair<std::string_view, Value>>;

// The value that goes with the name `text`.
template <class Value>
Value parse_choice(std::string_view text, const Choices<Value>& choices) {
  std::vector<std::string_view> names;
  names.reserve(choices.size());
  for (const auto& [name, value] : choices) names.push_back(name);
  return choices[find_choice(text, names)].second;
}

// The whole numbers from `least` to `most`, as an option's choices.
std::vector<std::string> numbers_between(u64 least, u64 most);

}  // namespace profuse
