#include "stages/gcda/decode.h"

#include <climits>

#include "formats/common/gcov_magic.h"
#include "formats/common/text.h"
#include "stages/gcda/partial.h"

namespace profuse::diag {
constexpr Diagnostic bad_gcda_path{
    "bad-gcda-path", "make the archive inside its root, or compile with an object path that has no '..'"};
}  // namespace profuse::diag

namespace profuse::gcda {
namespace {

std::string readers_of(const Object& object) {
  return object.is_written_as_clang() ? "llvm-cov gcov"
                                      : fmt::format("{} and its gcov", object.shape.version.compiler());
}

void describe(const Object& object, FileFacts& facts) {
  facts.format = format_of(object.shape);
  facts.readers = readers_of(object);
  facts.has_records = true;
}

// A file that is named may be called anything, but a backup in a build tree must not count.
std::string path_of_file(const InputFile& input) {
  if (input.path.ends_with(suffix)) return path_in_tree(input.path);
  if (input.is_in_root)
    throw Error(diag::gcda_file, "this has the content of a .gcda file, but its name does not end so");
  return path_in_tree(fmt::format("{}{}", input.path, suffix));
}

void decode_file(const InputFile& input, Sum& sum, FileFacts& facts) {
  sum.path = path_of_file(input);
  read(input.bytes, sum.object);
  sum.smallest_stamp = sum.object.stamp;
  sum.is_rounded = false;
  sum.sources = {{.bytes = input.bytes.size()}};
  describe(sum.object, facts);
}

// Its entries count as files, as the members of an archive do.
void decode_stream(std::string_view bytes, const Options& options, std::vector<Sum>& out, FileFacts& facts) {
  out.clear();
  read_stream(bytes, [&](StreamEntry entry) {
    const u32 stamp = entry.object.stamp;
    out.push_back(
        {path_in_tree(entry, options), std::move(entry.object), stamp, false, {{.bytes = entry.size}}});
  });
  describe(out.front().object, facts);
  facts.readers.clear();
  facts.files = out.size();
}

}  // namespace

// Each magic number is four letters, with which a function's name in a text profile could start.
Claim claim(std::string_view bytes) {
  constexpr size_t header_and_a_tag = 24;
  if (looks_like_payload(bytes)) return {.evidence = Evidence::magic, .growth = Claim::dense_growth};
  const bool is_file = is_gcda(bytes);
  if (!is_file && !looks_like_stream(bytes)) return {};
  const bool is_binary = bytes.substr(0, header_and_a_tag).find('\0') != std::string_view::npos;
  if (!is_binary && bytes.starts_with('g')) return {};
  return {.evidence = is_binary ? Evidence::magic : Evidence::prefix,
          .may_be_pool = is_file,
          .is_own_root = !is_file};
}

std::string path_in_tree(std::string_view path, Place place) {
  const auto refusal = [&](const char* cause) {
    return Error(diag::bad_gcda_path, place, "the path '{}' {}", excerpt(path), cause);
  };
  if (!path.ends_with(suffix) || path.find('\0') != std::string_view::npos)
    throw refusal("is not that of a .gcda file");
  if (path.size() >= PATH_MAX) throw refusal("is too long for a file");
  std::string result;
  for (std::string_view rest = path; !rest.empty();) {
    const std::string_view name = rest.substr(0, rest.find('/'));
    rest.remove_prefix(std::min(name.size() + 1, rest.size()));
    if (name == "..") throw refusal("has '..', and so could leave the output");
    if (name.size() > NAME_MAX) throw refusal("is too long for a file");
    if (name.empty() || name == ".") continue;
    if (!result.empty()) result += '/';
    result += name;
  }
  return result;
}

std::string path_in_tree(const StreamEntry& entry, const Options& options) {
  if (entry.path.starts_with('/') || options.stream_directory.empty())
    return path_in_tree(entry.path, entry.place);
  return path_in_tree(fmt::format("{}/{}", options.stream_directory, entry.path), entry.place);
}

void decode(const InputFile& input, const Options& options, std::vector<Sum>& out, FileFacts& facts) {
  if (is_payload(looks_like_payload(input.bytes), input)) {
    out = read_payload(input.bytes, input.path.empty());
  } else if (looks_like_stream(input.bytes)) {
    decode_stream(input.bytes, options, out, facts);
  } else {
    out.resize(1);
    decode_file(input, out.front(), facts);
  }
}

std::string format_of(const Shape& shape) { return "gcda " + shape.version.text(); }

}  // namespace profuse::gcda
