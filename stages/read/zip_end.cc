#include "stages/read/zip_end.h"

#include "formats/common/text.h"

namespace profuse::diag {
constexpr Diagnostic joined_zip{"joined-zip",
                                "zip files cannot be joined with cat; give each as an input of its own"};
}  // namespace profuse::diag

namespace profuse {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view end_signature = "PK\5\6";
constexpr size_t end_size = 22;
constexpr size_t zip64_size = 56;
constexpr size_t zip64_locator_size = 20;

// Returns the offset of the last end record that is followed only by its comment and padding. The signature
// alone is not enough, because a comment may hold it too.
std::optional<size_t> find_end(std::string_view tail) {
  const size_t padding = tail.find_last_not_of("\0 \r\n"sv) + 1;
  for (size_t at = tail.size();
       at > 0 && (at = tail.rfind(end_signature, at - 1)) != std::string_view::npos;) {
    if (at + end_size > tail.size()) continue;
    const size_t end = at + end_size + load<u16>(&tail[at + 20]);
    if (end >= padding && end <= tail.size()) return at;
  }
  return std::nullopt;
}

}  // namespace

std::optional<ZipEnd> read_zip_end(std::string_view tail) {
  const std::optional<size_t> found = find_end(tail);
  if (!found) return std::nullopt;
  size_t at = *found;
  constexpr size_t before = zip64_size + zip64_locator_size;
  if (at < before || !tail.substr(at - before).starts_with("PK\6\6"))
    return ZipEnd{at, load<u16>(&tail[at + 10]), load<u32>(&tail[at + 12]), load<u32>(&tail[at + 16])};
  at -= before;
  return ZipEnd{at, load<u64>(&tail[at + 32]), load<u64>(&tail[at + 40]), load<u64>(&tail[at + 48])};
}

void check_zip_end(std::string_view tail, u64 size, u64 entries) {
  const std::optional<ZipEnd> found = read_zip_end(tail);
  if (!found) {
    throw Error(diag::truncated_file,
                "truncated file: the zip does not end with its directory: it is cut short, or something else "
                "follows it");
  }
  const auto [at, listed, directory_size, directory_offset] = *found;
  // Some writers let these fields wrap around, where they should use zip64.
  if (static_cast<u32>(directory_offset + directory_size) != static_cast<u32>(size - tail.size() + at)) {
    throw Error(diag::joined_zip,
                "the zip's directory does not describe the whole file, so members may be missing");
  }
  if (static_cast<u16>(listed) != static_cast<u16>(entries)) {
    throw damaged({}, "the zip's directory lists {}, but {} could be found", plural(listed, "member"),
                  entries);
  }
}

}  // namespace profuse
