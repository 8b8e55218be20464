// The ways in which a sample profile is stored.
#pragma once

#include <array>
#include <string_view>

#include "formats/common/integers.h"

namespace profuse::sample {

enum class Encoding : u8 { gcov_407, gcov_1, gcov_2, gcov_3 };

constexpr std::string_view name_of(Encoding encoding) {
  constexpr std::array names = {"GCC AutoFDO 407*", "GCC AutoFDO 1", "GCC AutoFDO 2", "GCC AutoFDO 3"};
  return names.at(static_cast<size_t>(encoding));
}

}  // namespace profuse::sample
