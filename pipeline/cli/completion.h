// Tells a shell what may come next on a command line. The scripts in scripts/package ask through `profuse
// __complete WORD...`, with the words up to the cursor; the last is the one being typed, and may be empty.
//
// The first line of the answer says what that word is, or the part of it after "--option=":
//
//   words           one of the lines that follow, each a word and perhaps a tab and its description
//   files           a path
//   weighted-files  a weight, a comma and a path
//   directories     the path of a directory
//   command N       part of another program's command line, which starts at word N, counted from 1
#pragma once

#include <string>

#include "pipeline/cli/response_files.h"

namespace profuse::cli {

std::string complete(const Arguments& words);

}  // namespace profuse::cli
