#include "stages/read/gzip_header.h"

#include "formats/common/zlib.h"

namespace profuse {

bool GzipHeader::has(Part part) const {
  switch (part) {
    case Part::extra_size: return (flags_ & 4U) != 0;
    case Part::extra: return extra_size_ != 0;
    case Part::name: return (flags_ & 8U) != 0;
    case Part::comment: return (flags_ & 16U) != 0;
    case Part::checksum: return (flags_ & 2U) != 0;
    default: return true;
  }
}

bool GzipHeader::ends_part(char byte) const {
  switch (part_) {
    case Part::fixed: return position_ == 10;
    case Part::extra: return position_ == extra_size_;
    case Part::name:
    case Part::comment: return byte == '\0';
    default: return position_ == 2;
  }
}

bool GzipHeader::read(std::string_view& bytes) {
  constexpr std::string_view magic = "\x1f\x8b\x08";
  constexpr u8 first_unknown_flag = 32;
  for (; !bytes.empty() && !is_complete(); bytes.remove_prefix(1)) {
    const char byte = bytes.front();
    if (part_ == Part::fixed && position_ == magic.size()) flags_ = static_cast<u8>(byte);
    if (flags_ >= first_unknown_flag ||
        (part_ == Part::fixed && position_ < magic.size() && byte != magic[position_]))
      return false;
    if (part_ != Part::checksum) checksum_ = crc32_of({&byte, 1}, checksum_);
    last_two_ = static_cast<u16>(last_two_ >> 8U | static_cast<u8>(byte) << 8U);
    ++position_;
    if (!ends_part(byte)) continue;
    if (part_ == Part::extra_size) extra_size_ = last_two_;
    if (part_ == Part::checksum && last_two_ != static_cast<u16>(checksum_)) return false;
    position_ = 0;
    part_ = static_cast<Part>(static_cast<u8>(part_) + 1);
    while (!has(part_)) part_ = static_cast<Part>(static_cast<u8>(part_) + 1);
  }
  return true;
}

}  // namespace profuse
