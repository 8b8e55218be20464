#include "formats/lcov/count.h"

#include <cmath>

#include "formats/common/text.h"
#include "formats/lcov/section.h"

namespace profuse::lcov {

std::optional<Count> read_count(std::string_view text) {
  constexpr Count too_large{saturated, Count::Range::too_large};
  if (const std::optional<u64> whole = parse_number(text))
    return *whole > max_count ? too_large : Count{*whole};

  // from_chars would also take "inf" and "nan".
  if (text.find_first_not_of("0123456789.eE+-") != std::string_view::npos) return std::nullopt;
  double real = 0;
  const char* end = text.data() + text.size();
  const auto [stop, status] = std::from_chars(text.data(), end, real);
  if (status == std::errc::invalid_argument || stop != end) return std::nullopt;
  if (status == std::errc::result_out_of_range) {
    const bool is_tiny = text.find('-', 1) != std::string_view::npos;
    real = (text.front() == '-' ? -1 : 1) * (is_tiny ? 1 : HUGE_VAL);
  }
  if (real < 0) return Count{0, Count::Range::negative};
  return real >= static_cast<double>(max_count) ? too_large : Count{static_cast<u64>(std::ceil(real))};
}

}  // namespace profuse::lcov
