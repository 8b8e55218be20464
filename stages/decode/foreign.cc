#include "stages/decode/foreign.h"

#include <algorithm>

#include "formats/common/text.h"
#include "stages/read/archive.h"

namespace profuse {

Message describe_foreign_file(std::string_view bytes) {
  if (bytes.starts_with("\177ELF")) {
    return Message("this is an executable or object file, not a profile").with_cure("leave it out");
  }
  if (looks_like_archive(bytes))
    return Message("this is an archive inside an archive").with_cure("unpack the outer one");
  if (compression_of(bytes) != Compression::none) {
    return Message("the file is compressed twice").with_cure("decompress it once");
  }
  std::string_view text = without_byte_order_mark(bytes);
  const std::string_view line = trim_end(take_line(text));
  if (std::ranges::all_of(line, [](char c) { return c >= ' ' && c <= '~'; })) {
    return Message(at_line(1), "unrecognized profile format: the file starts with '{}'", excerpt(line))
        .with_cure("if it is not a profile, leave it out");
  }
  return Message(at_offset(0), "unrecognized profile format: the file starts with the bytes {}",
                 to_hex(bytes.substr(0, 8)))
      .with_cure("if it is not a profile, leave it out");
}

}  // namespace profuse
