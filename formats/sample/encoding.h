// The ways in which a sample profile is stored.
#pragma once

#include <array>
#include <string_view>

#include "formats/common/integers.h"

namespace profuse::sample {

// Partial merges store these numbers.
enum class Encoding : u8 {
  gcov_407 = 0,
  gcov_1 = 1,
  gcov_2 = 2,
  gcov_3 = 3,
  text = 4,
  raw_binary = 5,
  extbinary = 6,
};

constexpr bool is_gcov(Encoding encoding) { return encoding <= Encoding::gcov_3; }

constexpr std::string_view name_of(Encoding encoding) {
  constexpr std::array names = {"GCC AutoFDO 407*",     "GCC AutoFDO 1",    "GCC AutoFDO 2",
                                "GCC AutoFDO 3",        "LLVM sample text", "LLVM sample binary",
                                "LLVM sample extbinary"};
  return names.at(static_cast<size_t>(encoding));
}

constexpr std::string_view readers_of(Encoding encoding) {
  switch (encoding) {
    case Encoding::gcov_407: return "clang, but no release of GCC";
    case Encoding::gcov_1: return "GCC 5 to 11";
    case Encoding::gcov_2: return "GCC 12 to 15";
    case Encoding::gcov_3: return "GCC 16";
    case Encoding::extbinary: return "clang 14 or later";
    case Encoding::text:
    case Encoding::raw_binary: break;
  }
  return "clang";
}

}  // namespace profuse::sample
