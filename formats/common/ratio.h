// A coverage figure.
#pragma once

#include "formats/common/integers.h"

namespace profuse {

struct Ratio {
  friend bool operator==(const Ratio&, const Ratio&) = default;

  u64 hit = 0;
  u64 found = 0;
};

}  // namespace profuse
