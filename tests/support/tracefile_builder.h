// Seeded tracefiles: runs of one imaginary program, with every kind of record.
#pragma once

#include <string>

#include "tests/support/random.h"

namespace profuse::testing {

// Each source file has `functions` functions of a few lines. Most counts are 0. Now and then a source file is
// absent or has one more function, as a header does in another program.
std::string random_tracefile(Random& random, size_t sources, size_t functions,
                             std::string_view test_name = "");

// One section for a.c with these records, between which a semicolon stands for a newline.
std::string section_with(std::string records, std::string_view path = "a.c");

// The lines of a tracefile that hold data, joined by semicolons: all but summaries, empty TN lines and ends.
std::string data_of(std::string_view tracefile);

}  // namespace profuse::testing
