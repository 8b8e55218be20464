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
                     const std::string& build_id = "heap-app");

// The path of a small binary with debug info and the build id "heap-app".
std::string heap_program();
// The address in such a dump of the first instruction of `allocate` or `work`, which are that binary's
// functions.
u64 address_of(std::string_view function);

// A run of one imaginary program in YAML, with every field, callees and data accesses.
std::string random_heap_yaml(Random& random, size_t functions);

}  // namespace profuse::testing
