// GCC's .gcda files and its AutoFDO profiles start with one magic number. This tells them apart for both.
#pragma once

#include <algorithm>
#include <cctype>
#include <string_view>

#include "formats/common/integers.h"

namespace profuse {

// A .gcda file has a version such as "B22*", and an AutoFDO profile a small number. Both may have "407*", and
// then the first tag decides.
inline bool is_gcda(std::string_view bytes) {
  constexpr size_t first_tag = 12;
  const bool is_little_endian = bytes.starts_with("adcg");
  if (bytes.size() < 8 || !(is_little_endian || bytes.starts_with("gcda"))) return false;
  const std::string_view version = bytes.substr(4, 4);
  if (version != (is_little_endian ? "*704" : "407*")) {
    const std::string_view release = version.substr(is_little_endian ? 1 : 0, 3);
    return std::ranges::all_of(release, [](u8 c) { return std::isalnum(c) != 0; });
  }
  if (bytes.size() < first_tag + 4) return false;
  const u32 tag = load<u32>(&bytes[first_tag], is_little_endian ? std::endian::little : std::endian::big);
  return tag == 0x01000000 || tag == 0xa1000000 || tag == 0xa3000000;
}

}  // namespace profuse
