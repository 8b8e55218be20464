#pragma once

#include <string>
#include <vector>

namespace profuse::cli {

using Arguments = std::vector<std::string>;

// Returns the words as exec and getopt take them, with a null pointer at the end.
std::vector<char*> pointers_to(Arguments& words);

// Replaces each "@FILE" with the words in FILE, which may name further response files. Words are split at
// white space; quotes and backslashes protect it. If there is no such file, the argument stays as it is.
Arguments expand_response_files(const Arguments& arguments, std::vector<std::string>& files_read);

}  // namespace profuse::cli
