// The version word of a .gcda file, and what it decides about the layout.
#pragma once

#include <string>

#include "formats/common/integers.h"

namespace profuse::gcda {

inline constexpr u32 oldest_gcc = 9;
inline constexpr u32 newest_gcc = 16;

// Four characters, the first in the top byte. "B22*" is GCC 12.2: A or B for the tens of the major, its
// units, the minor, and the release's status. Before GCC 5 they were the major and two digits of the minor.
struct Version {
  friend auto operator<=>(const Version&, const Version&) = default;

  [[nodiscard]] bool is_well_formed() const;
  [[nodiscard]] u32 major() const;
  // "B22*"
  [[nodiscard]] std::string text() const;
  // "GCC 12.2"
  [[nodiscard]] std::string compiler() const;

  [[nodiscard]] bool has_checksum() const { return major() >= 12; }
  // How many bytes one unit of a record's length stands for.
  [[nodiscard]] u32 length_unit() const { return major() >= 12 ? 1 : 4; }
  [[nodiscard]] bool has_negative_lengths() const { return major() >= 11; }
  // How many pairs of a value and a count every site has, or 0 if each says so itself.
  [[nodiscard]] u32 fixed_values() const;
  // The kinds of counter below this number exist.
  [[nodiscard]] u32 kinds() const;

  u32 word = 0;
};

// What clang 22 and later write. Earlier ones write "408*".
inline constexpr Version clang_version{0x4231312a};

}  // namespace profuse::gcda
