// Where the members of a zip file lie, which libarchive does not tell. With that, any thread can inflate a
// member.
//
//   directory entry   "PK\1\2", flags at 8, method at 10, CRC at 16, stored size at 20, size at 24,
//                     the lengths of the name, extra fields and comment at 28, the offset of the local
//                     header at 42; then those three
//   extra field 1     the 64-bit values of whichever of size, stored size and offset is 2^32-1
//   local header      "PK\3\4", the lengths of the name and extra fields at 26; then those two, and the data
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "formats/common/integers.h"

namespace profuse {

struct DeflatedMember {
  u64 offset = 0;
  u64 stored_size = 0;
  u64 size = 0;
  u32 checksum = 0;
};

class ZipDirectory {
 public:
  ZipDirectory() = default;
  // Lists the deflated members, up to the first entry that it cannot read. Reporting that is left to
  // libarchive. `tail` is the end of the file, which has `size` bytes.
  ZipDirectory(int file, std::string_view tail, u64 size);

  // Returns the member whose data starts at `offset`, if it is a deflated one.
  [[nodiscard]] std::optional<DeflatedMember> member_at(int file, u64 offset) const;
  // Their offsets are those of their local headers, in order.
  [[nodiscard]] std::span<const DeflatedMember> members() const { return members_; }

 private:
  std::vector<DeflatedMember> members_;
};

// Returns a member of the directory with the offset of its data, or nothing if its local header cannot be
// read.
std::optional<DeflatedMember> locate_data(int file, DeflatedMember member);

}  // namespace profuse
