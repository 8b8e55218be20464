// A count as tracefiles spell it. Racing counters make negative ones, and Perl writes large sums as 1.8e+19.
#pragma once

#include <optional>
#include <string_view>

#include "formats/common/integers.h"

namespace profuse::lcov {

struct Count {
  enum class Range : u8 { within, negative, too_large };

  u64 value = 0;  // 0 if it was negative, and `saturated` if it was above max_count
  Range range = Range::within;
};

// A fraction is rounded up, so that what was hit stays hit. Returns nothing unless the text is a number.
std::optional<Count> read_count(std::string_view text);

}  // namespace profuse::lcov
