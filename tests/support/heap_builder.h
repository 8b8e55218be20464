// Heap profiles, raw and symbolised.
#pragma once

#include <string>
#include <vector>

#include "formats/memprof/profile.h"
#include "tests/support/random.h"

namespace profuse::testing {

// One dump with a block for each stack. Each field of a block holds its id, and each has two histogram
// buckets.
std::string raw_dump(u64 version, const std::vector<std::vector<u64>>& stacks,
                     const std::string& build_id = "program");

// A run of one imaginary program in YAML, with every field, callees and data accesses.
std::string random_heap_yaml(Random& random, size_t functions);

}  // namespace profuse::testing
