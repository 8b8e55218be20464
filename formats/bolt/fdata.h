// BOLT's fdata text, which instrumented binaries and perf2bolt write.
//
//   boltedcollection                      optional: taken on a binary that BOLT had rewritten
//   no_lbr [EVENT...]                     optional: the file has samples, not branches
//   LOCATION LOCATION MISPREDICTED COUNT  a branch
//   LOCATION COUNT                        a sample
//   LOCATION LOCATION COUNT               a memory access: instruction, then data
//
// A location is a type digit, a name and a hexadecimal offset. Types 0 to 2 are for branches and samples, and
// 3 to 5 for memory. In a name, a backslash protects the next byte; names stay escaped here.
//
// Newer releases spell no_lbr as no_brstack. Both are read, and the word that every release knows is written.
// llvm-bolt wants no_lbr before boltedcollection, and ignores any branch or sample after a memory line.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/common/error.h"

namespace profuse::diag {
inline constexpr Diagnostic fdata_header_missing{
    "fdata-header-missing",
    "if the file holds samples, its first line must be no_lbr; otherwise this line is cut short"};
}  // namespace profuse::diag

namespace profuse::bolt {

// llvm-bolt reads counts as signed.
inline constexpr u64 largest_count = (u64{1} << 63U) - 1;

// Whether the lines with location types 0 to 2 are branches or samples.
enum class Mode : u8 {
  branches,
  samples,
  samples_without_offsets,  // in upstream's tests; llvm-bolt does not read them
};

struct FdataHeader {
  Mode mode = Mode::branches;
  bool is_bolted = false;
  std::string events{};  // separated by single spaces
};

struct FdataText {
  FdataHeader header;
  std::string_view body;  // from the first record on
};

constexpr bool is_memory_type(u8 type) { return type >= 3; }

template <class NameType>
struct BasicLocation {
  NameType name{};
  u64 offset = 0;
  u8 type = 0;

  friend bool operator==(const BasicLocation&, const BasicLocation&) = default;
};

using Location = BasicLocation<std::string_view>;

struct Counts {
  u64 count = 0;
  u64 mispredicted = 0;
};

struct Line {
  Location from;
  Location to;  // unused in a sample
  Counts counts;
  size_t key_size = 0;  // the bytes before the counts
};

bool looks_like_fdata(std::string_view bytes);

FdataText read_fdata_header(std::string_view bytes);

// Parses one line, given without its newline. Returns nothing for a blank line, or for a repeat of the file's
// header, which concatenating files leaves behind. An Error has no place: the caller adds the line number.
std::optional<Line> read_fdata_line(std::string_view line, const FdataHeader& header);

// The next two functions are the fast path for a line whose key (the text before its counts) was parsed
// before. They check only the rest of the line, and return nothing if it is unusual.

// Returns the offset at which the counts start, by counting fields from the end of the line.
std::optional<size_t> guess_key_size(std::string_view line, Mode mode);

// Reads the counts that `rest` starts with, and removes them with their newline. `line_start` is the key's
// first byte.
std::optional<Counts> take_counts(std::string_view& rest, char line_start, Mode mode);

void write_fdata_header(std::string& out, const FdataHeader& header, bool bolted_first);
void write_fdata_line(std::string& out, const Location& from, const Location& to, Counts counts, Mode mode);

}  // namespace profuse::bolt
