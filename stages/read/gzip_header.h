// The header of a gzip member (RFC 1952), which may arrive in pieces:
//
//   1f 8b 08, flags, six bytes that do not matter;  then, each if its flag is set:
//   u16 size and an extra field;  a name and a NUL;  a comment and a NUL;  the low half of the header's CRC
#pragma once

#include <string_view>

#include "formats/common/integers.h"

namespace profuse {

class GzipHeader {
 public:
  // Removes what belongs to the header from `bytes`. Returns false if it is no header.
  bool read(std::string_view& bytes);
  [[nodiscard]] bool is_complete() const { return part_ == Part::end; }

 private:
  enum class Part : u8 { fixed, extra_size, extra, name, comment, checksum, end };

  [[nodiscard]] bool ends_part(char byte) const;
  [[nodiscard]] bool has(Part part) const;

  Part part_ = Part::fixed;
  size_t position_ = 0;  // in the part
  u8 flags_ = 0;
  u16 last_two_ = 0;
  u16 extra_size_ = 0;
  u32 checksum_ = 0;
};

}  // namespace profuse
