// The kinds of line in a tracefile.
#pragma once

#include "formats/common/text.h"

namespace profuse::lcov {

// The records have their own names.
enum class Tag : u8 { unknown, nothing, tn, sf, ver, fn, fnda, fnl, fna, brda, ba, mcdc, da, summary, end };

inline constexpr std::string_view end_of_record = "end_of_record";

struct TaggedLine {
  Tag tag = Tag::unknown;
  std::string_view value{};  // what follows the colon, without white space at its end
};

TaggedLine read_tag(std::string_view line);

// Whether what follows the first line of an FN record starts with a last line: digits, a comma and more.
inline bool starts_with_end_line(std::string_view text) {
  const size_t end = leading_digits(text).size();
  return end > 0 && end + 1 < text.size() && text[end] == ',';
}

// For a line whose tag is unknown, or that has a NUL byte.
Error unknown_record(std::string_view line);

}  // namespace profuse::lcov
