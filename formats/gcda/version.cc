#include "formats/gcda/version.h"

#include <fmt/format.h>

#include "formats/common/text.h"

namespace profuse::gcda {
namespace {

char character(u32 word, unsigned position) { return static_cast<char>(word >> (24 - 8 * position)); }

u32 digit(u32 word, unsigned position) { return static_cast<u32>(character(word, position) - '0'); }

}  // namespace

bool Version::is_well_formed() const {
  const char first = character(word, 0);
  return (is_digit(first) || (first >= 'A' && first <= 'Z')) && is_digit(character(word, 1)) &&
         is_digit(character(word, 2));
}

u32 Version::major() const {
  const char first = character(word, 0);
  return is_digit(first) ? digit(word, 0) : 10 * static_cast<u32>(first - 'A') + digit(word, 1);
}

std::string Version::text() const {
  const char status = character(word, 3);
  return {character(word, 0), character(word, 1), character(word, 2),
          status >= ' ' && status <= '~' ? status : '?'};
}

std::string Version::compiler() const {
  const u32 tens = is_digit(character(word, 0)) ? digit(word, 1) : 0;
  return fmt::format("GCC {}.{}", major(), 10 * tens + digit(word, 2));
}

u32 Version::fixed_values() const {
  if (major() > 10) return 0;
  return major() == 10 ? 4 : 1;
}

u32 Version::kinds() const {
  if (major() < oldest_gcc) return 1;
  if (major() < 14) return 8;
  return major() == 14 ? 9 : 10;
}

}  // namespace profuse::gcda
