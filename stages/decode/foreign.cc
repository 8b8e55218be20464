#include "stages/decode/foreign.h"

#include <algorithm>

#include "formats/common/text.h"
#include "stages/read/archive.h"

namespace profuse::diag {
constexpr Diagnostic executable_file{"executable-file", "leave it out"};

constexpr Diagnostic compressed_twice{"compressed-twice", "decompress it once"};
constexpr Diagnostic unrecognized_format{"unrecognized-format", "if it is not a profile, leave it out"};
}  // namespace profuse::diag

namespace profuse {

Message describe_foreign_file(std::string_view bytes) {
  if (bytes.starts_with("\177ELF")) {
    return Message(diag::executable_file, "this is an executable or object file, not a profile");
  }

  if (compression_of(bytes) != Compression::none) {
    return Message(diag::compressed_twice, "the file is compressed twice");
  }
  std::string_view text = without_byte_order_mark(bytes);
  const std::string_view line = trim_end(take_line(text));
  if (std::ranges::all_of(line, [](char c) { return c >= ' ' && c <= '~'; })) {
    return Message(diag::unrecognized_format, at_line(1),
                   "unrecognized profile format: the file starts with '{}'", excerpt(line));
  }
  return Message(diag::unrecognized_format, at_offset(0),
                 "unrecognized profile format: the file starts with the bytes {}",
                 to_hex(bytes.substr(0, 8)));
}

}  // namespace profuse
