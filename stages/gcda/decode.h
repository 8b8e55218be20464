// Turns a .gcda file, a stream of them or a partial merge into sums, each with its path in the tree.
#pragma once

#include "formats/gcda/reader.h"
#include "stages/family.h"
#include "stages/gcda/options.h"
#include "stages/gcda/sum.h"

namespace profuse::diag {
inline constexpr Diagnostic gcda_file{"gcda-file", "leave it out"};
}  // namespace profuse::diag

namespace profuse::gcda {

Claim claim(std::string_view bytes);

// Returns a path as the output has it: relative, and with no "." or empty part. Throws an Error if it has
// "..", or is not that of a .gcda file.
std::string path_in_tree(std::string_view path, Place place = {});
// The same for a name in a stream.
std::string path_in_tree(const StreamEntry& entry, const Options& options);

// `out` keeps its memory from file to file. The sources have no input yet, unless they came with one.
void decode(const InputFile& input, const Options& options, std::vector<Sum>& out, FileFacts& facts);

// "gcda B22*"
std::string format_of(const Shape& shape);

}  // namespace profuse::gcda
