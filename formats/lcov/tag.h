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

// For a line whose tag is unknown, or that has a NUL byte.
Error unknown_record(std::string_view line);

}  // namespace profuse::lcov
