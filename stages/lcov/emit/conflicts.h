// Settles what the inputs disagree on, and reports what the result loses.
#pragma once

#include "stages/lcov/merge.h"

namespace profuse::lcov {

enum class OnClash : u8 { fail, warn, allow };

// Reports each source file of which the inputs have two versions.
void report_clashes(const Merged& merged, OnClash on_clash, Diagnostics& diagnostics);

// Leaves one fingerprint for each site. It has the bytewise smallest text, whichever test name that was
// under.
void choose_fingerprints(MergedSource& source);

// Says how many source files the filter dropped, and warns if it kept none.
void report_left_out(const Merged& merged, Diagnostics& diagnostics);

// Warns of functions with two first lines or none, and of counts that are cut to max_count.
void report_oddities(const Merged& merged, Diagnostics& diagnostics);

}  // namespace profuse::lcov
