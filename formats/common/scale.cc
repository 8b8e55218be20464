#include "formats/common/scale.h"

#include <numeric>

#include "formats/common/text.h"

namespace profuse {
namespace {

u64 square_root(u128 square) {
  u64 root = 0;
  for (u64 bit = u64{1} << 63U; bit != 0; bit >>= 1U) {
    if (u128{root | bit} * (root | bit) <= square) root |= bit;
  }
  return root;
}

}  // namespace

std::optional<Weight> parse_weight(std::string_view text) {
  constexpr u64 six_digits = 100'000;
  constexpr u64 largest_denominator = 1'000'000'000'000'000'000;
  const size_t point = std::min(text.find('.'), text.size());
  const std::string_view decimals = text.substr(std::min(point + 1, text.size()));
  const std::optional<u64> whole = point == 0 ? 0 : parse_number(text.substr(0, point));
  if (!whole || decimals.find_first_not_of("0123456789") != std::string_view::npos) return std::nullopt;
  Weight weight{*whole};
  for (const char digit : decimals) {
    if (weight.numerator >= six_digits || weight.denominator == largest_denominator) {
      add_to(weight.numerator, digit >= '5' ? 1 : 0);
      break;
    }
    weight = {10 * weight.numerator + static_cast<u64>(digit - '0'), 10 * weight.denominator};
  }
  if (weight.numerator == 0) return std::nullopt;
  const u64 common = std::gcd(weight.numerator, weight.denominator);
  return Weight{weight.numerator / common, weight.denominator / common};
}

std::string spell(Weight weight) {
  std::string text = std::to_string(weight.numerator / weight.denominator);
  u64 rest = weight.numerator % weight.denominator;
  if (rest != 0) text += '.';
  for (; rest != 0; rest = 10 * rest % weight.denominator)
    text += static_cast<char>('0' + 10 * rest / weight.denominator);
  return text;
}

// The k-th binary digit of the exponent's fraction contributes the k-th repeated square root of a half. These
// are computed with 63 bits after the point.
u64 decayed_weight(u64 age, u64 half_life) {
  constexpr unsigned precision = 63;
  const u64 halvings = age / half_life;
  if (halvings >= precision) return 1;
  u64 weight = u64{1} << precision;
  u64 root = weight / 2;
  u64 rest = age % half_life;
  for (unsigned digit = 0; digit < precision && rest != 0; ++digit) {
    root = square_root(u128{root} << precision);
    rest *= 2;
    if (rest < half_life) continue;
    rest -= half_life;
    weight = static_cast<u64>(u128{weight} * root >> precision);
  }
  return Scale{full_weight, u128{1} << (precision + halvings)}(weight);
}

}  // namespace profuse
