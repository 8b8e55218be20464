#include "stages/read/zip_directory.h"

#include <algorithm>
#include <array>
#include <limits>

#include "formats/common/reader.h"
#include "stages/common/file.h"
#include "stages/read/zip_end.h"

namespace profuse {
namespace {

void read_wide_fields(Reader extra, DeflatedMember& member) {
  while (extra.rest().size() >= 2 * sizeof(u16)) {
    const u16 kind = extra.read<u16>("an extra field");
    Reader field(extra.bytes(extra.read<u16>("an extra field"), "an extra field"));
    for (u64* value : {&member.size, &member.stored_size, &member.offset}) {
      if (kind == 1 && *value == std::numeric_limits<u32>::max()) *value = field.read<u64>("an extra field");
    }
  }
}

}  // namespace

ZipDirectory::ZipDirectory(int file, std::string_view tail, u64 size) {
  constexpr u16 deflate = 8;
  constexpr u16 encrypted = 1;
  constexpr u64 greatest_ratio = 1032;
  constexpr u64 largest_directory = u64{64} << 20U;
  const std::optional<ZipEnd> end = read_zip_end(tail);
  if (!end || end->directory_size > std::min(size, largest_directory)) return;
  std::string bytes(end->directory_size, '\0');
  if (!read_at(file, bytes.data(), bytes.size(), end->directory_offset)) return;
  try {
    for (Reader in(bytes); in.rest().starts_with("PK\1\2");) {
      const char* entry = in.bytes(46, "an entry").data();
      DeflatedMember member{load<u32>(entry + 42), load<u32>(entry + 20), load<u32>(entry + 24),
                            load<u32>(entry + 16)};
      in.bytes(load<u16>(entry + 28), "a name");
      read_wide_fields(Reader(in.bytes(load<u16>(entry + 30), "extra fields")), member);
      in.bytes(load<u16>(entry + 32), "a comment");
      if (load<u16>(entry + 10) == deflate && (load<u16>(entry + 8) & encrypted) == 0 &&
          member.stored_size < size && member.size / greatest_ratio <= member.stored_size) {
        members_.push_back(member);
      }
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
  }
  std::ranges::sort(members_, {}, &DeflatedMember::offset);
}

std::optional<DeflatedMember> ZipDirectory::member_at(int file, u64 offset) const {
  const auto after = std::ranges::lower_bound(members_, offset, {}, &DeflatedMember::offset);
  if (after == members_.begin()) return std::nullopt;
  const std::optional<DeflatedMember> member = locate_data(file, *std::prev(after));
  return member && member->offset == offset ? member : std::nullopt;
}

std::optional<DeflatedMember> locate_data(int file, DeflatedMember member) {
  std::array<char, 30> header{};
  if (!read_at(file, header.data(), header.size(), member.offset)) return std::nullopt;
  member.offset += header.size() + load<u16>(&header[26]) + load<u16>(&header[28]);
  return member;
}

}  // namespace profuse
