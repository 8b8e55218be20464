// Seeded BOLT profiles: runs of one imaginary binary, as its writers would spell them.
#pragma once

#include <string>

#include "tests/support/random.h"

namespace profuse::testing {

// Branch lines, then a few memory lines. Most lines are the same in every run; some change their counts or
// are absent.
std::string random_fdata(Random& random, size_t functions);

std::string random_bolt_yaml(Random& random, size_t functions);

// A document with these items in its function list. `header_lines` follow the required ones, `tail` the list.
std::string bolt_yaml(std::string_view functions, std::string_view header_lines = "",
                      std::string_view tail = "");

// One function `f` of three blocks, whose block 0 has these further lines.
std::string function_with(std::string_view block_lines, std::string_view function_lines = "");

}  // namespace profuse::testing
