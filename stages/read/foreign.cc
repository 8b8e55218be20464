#include "stages/read/foreign.h"

#include <algorithm>
#include <array>

#include "formats/common/text.h"
#include "stages/read/archive.h"

namespace profuse::diag {
constexpr Diagnostic executable_file{"executable-file", "leave it out"};

constexpr Diagnostic compressed_twice{"compressed-twice", "decompress it once"};
constexpr Diagnostic unrecognized_format{"unrecognized-format", "if it is not a profile, leave it out"};
constexpr Diagnostic perf_data{
    "perf-data", "convert it with perf2bolt, llvm-profgen or create_gcov, and merge the result"};
constexpr Diagnostic pprof_file{"pprof-file", "pprof merges these itself, with `pprof -proto`"};
constexpr Diagnostic memprof_text{"memprof-text",
                                  "run the program again without print_text in MEMPROF_OPTIONS"};
constexpr Diagnostic unsupported_container{
    "unsupported-container", "unpack it, or make it with tar or zip, and zstd, gzip, bzip2 or xz"};
constexpr Diagnostic lfs_pointer{"lfs-pointer", "fetch the file with `git lfs pull`"};
constexpr Diagnostic web_page{"web-page", "the download probably failed; fetch the file again"};
constexpr Diagnostic unnamed_archive{
    "unnamed-archive", "give the member a name such as runs.zip.zst, or do not compress it again"};
}  // namespace profuse::diag

namespace profuse {

namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view start;
  Diagnostic diagnostic;
  std::string_view what;
};

constexpr std::string_view executable = "an executable or object file, not a profile";
constexpr std::string_view perf = "a perf.data file, which holds samples that are not yet a profile";
constexpr std::string_view heap_text =
    "a MemProf heap dump in the text form of print_text, which cannot be merged";
constexpr std::string_view html = "an HTML page, not a profile";

constexpr auto signatures = std::to_array<Signature>({
    {"\177ELF", diag::executable_file, executable},
    {"\xcf\xfa\xed\xfe", diag::executable_file, executable},
    {"PERFILE2", diag::perf_data, perf},
    {"2ELIFREP", diag::perf_data, perf},
    {"heap profile:", diag::pprof_file, "a heap profile for pprof, which profuse does not merge"},
    {"\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0"sv, diag::pprof_file,
     "a CPU profile for pprof, which profuse does not merge"},
    {"Recorded MIBs", diag::memprof_text, heap_text},
    {"Memory allocation stack id", diag::memprof_text, heap_text},
    {"MIB:", diag::memprof_text, heap_text},

    {"oncg", diag::coverage_file, "a .gcno file of GCC, which holds no counts"},
    {"7z\xbc\xaf", diag::unsupported_container, "a 7z archive"},
    {"Rar!\x1a", diag::unsupported_container, "a RAR archive"},
    {"\x04\x22\x4d\x18", diag::unsupported_container, "compressed with lz4"},
    {"version https://git-lfs", diag::lfs_pointer, "a Git LFS pointer, not the file that it stands for"},
    {"<!DOCTYPE html", diag::web_page, html},
    {"<!doctype html", diag::web_page, html},
    {"<html", diag::web_page, html},
});

// A protocol buffer has no magic, but pprof's has a table of strings in field 6 that opens with the empty one
// and holds a unit.
bool is_pprof(std::string_view bytes) {
  const auto has = [&](std::string_view part) { return bytes.find(part) != std::string_view::npos; };
  constexpr std::string_view first_tags = "\x0a\x12\x1a\x22\x2a\x32\x48\x50\x5a\x60";
  return !bytes.empty() && first_tags.find(bytes.front()) != std::string_view::npos && has("\x32\0"sv) &&
         (has("\x32\x0bnanoseconds") || has("\x32\005count") || has("\x32\005bytes"));
}

}  // namespace

std::optional<Message> identify_foreign_file(std::string_view bytes) {
  for (const auto& [start, diagnostic, what] : signatures) {
    if (bytes.starts_with(start)) return Message(diagnostic, "this is {}", what);
  }
  // With print_module_map, the dump opens with "==PID==Process memory map follows:".
  if (bytes.substr(0, 64).find("Process memory map follows") != std::string_view::npos)
    return Message(diag::memprof_text, "this is {}", heap_text);
  if (is_pprof(bytes))
    return Message(diag::pprof_file, "this is a pprof profile, which profuse does not merge");
  return find_cr_line_end(bytes);
}

bool is_build_product(std::string_view start) {
  const bool has_magic =
      start.starts_with("\177ELF") || start.starts_with("!<arch>\n") || start.starts_with("oncg");
  return has_magic && start.find('\0') != std::string_view::npos;
}

Message describe_foreign_file(std::string_view bytes) {
  if (!bytes.empty() && bytes.find_first_not_of('\0') == std::string_view::npos)
    return {diag::zero_filled, "the file holds nothing but {} bytes of zeros", bytes.size()};
  if (looks_like_archive(bytes)) {
    if (bytes.front() == '\0') return {diag::zero_filled, "the file starts with zeros"};
    return {diag::unnamed_archive,
            "this is an archive under zstd, inside an archive, and its name does not say so"};
  }
  if (compression_of(bytes) != Compression::none) {
    return {diag::compressed_twice, "the file is compressed twice"};
  }
  std::string_view text = without_byte_order_mark(bytes);
  const std::string_view line = trim_end(take_line(text));
  if (std::ranges::all_of(line, [](char c) { return c >= ' ' && c <= '~'; })) {
    return Message(diag::unrecognized_format, at_line(1),
                   "unrecognized profile format: the file starts with '{}'", excerpt(line))
        .in_part(trim(text).empty() ? "one line" : "text");
  }
  return {diag::unrecognized_format, at_offset(0),
          "unrecognized profile format: the file starts with the bytes {}", to_hex(bytes.substr(0, 8))};
}

}  // namespace profuse
