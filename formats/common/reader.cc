#include "formats/common/reader.h"

#include <algorithm>

namespace profuse {

Reader Reader::at(u64 offset, const char* what) const {
  const u64 size = place().number + rest_.size();
  if (offset > size) {
    throw Error(diag::truncated_file, at_offset(size),
                "truncated file: {} should be at offset {:#x}, past its end", what, offset);
  }
  Reader reader = *this;
  reader.rest_ = {origin_ + offset, size - offset};
  return reader;
}

std::string_view Reader::up_to(const Reader& end, const char* what) const {
  if (end.rest_.data() < rest_.data())
    throw damaged(place(), "{} should end at offset {:#x}, before they start", what, end.place().number);
  return rest_.substr(0, static_cast<size_t>(end.rest_.data() - rest_.data()));
}

u64 Reader::long_uleb128(const char* what) {
  // Decodes up to eight bytes without a branch for each: finds the last byte, then squeezes out the
  // continuation bits.
  constexpr u64 top_bits = 0x8080808080808080;
  if (const u64 ends = rest_.size() >= sizeof(u64) ? ~load<u64>(rest_.data()) & top_bits : 0) {
    u64 bits = load<u64>(rest_.data()) & (ends ^ (ends - 1)) & ~top_bits;
    bits = (bits & 0x007f007f007f007f) | (bits & 0x7f007f007f007f00) >> 1U;
    bits = (bits & 0x00003fff00003fff) | (bits & 0x3fff00003fff0000) >> 2U;
    rest_.remove_prefix(std::countr_zero(ends) / 8 + 1);
    return (bits & 0xffffffff) | bits >> 32U << 28U;
  }
  const Place start = place();
  u64 value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const u64 byte = read<u8>(what);
    const u64 bits = byte & 0x7fU;
    if ((bits << shift) >> shift != bits) break;
    value |= bits << shift;
    if (byte < 0x80) return value;
  }
  throw damaged(start, "{} does not fit in 64 bits", what);
}

void Reader::skip_zeros() { rest_.remove_prefix(std::min(rest_.find_first_not_of('\0'), rest_.size())); }

void Reader::fail_short(u128 size, const char* what) const {
  if (part_name_ != nullptr) {
    throw damaged(place(), "{} bytes are needed for {}, but only {} remain in {}", size, what, rest_.size(),
                  part_name_);
  }
  throw Error(diag::truncated_file, place(), "truncated file: {} bytes are needed for {}, but only {} remain",
              size, what, rest_.size());
}

}  // namespace profuse
