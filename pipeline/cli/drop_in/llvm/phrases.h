// Messages in llvm-profdata's words. Scripts search for its phrases, so under that name each message starts
// with the phrase for its diagnostic, and goes on with profuse's own detail.
#pragma once

#include "formats/common/diagnostic.h"

namespace profuse::cli {

// llvm-profdata words one fault in two ways, according to whether it was given --sample.
enum class PhrasesFor : u8 { counts, samples, both };

// Makes the console print every diagnostic in this way from now on.
void print_with_phrases(PhrasesFor kind);

// llvm-profdata prints a line for each file or function that has such a fault.
bool has_phrase(const Diagnostic& diagnostic);

}  // namespace profuse::cli
