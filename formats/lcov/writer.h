// Writes the sections of a tracefile. reader.h has the records.
#pragma once

#include <string>

#include "formats/lcov/section.h"

namespace profuse::lcov {

enum class Style : u8 {
  lcov,
  bazel,  // no TN lines, and LH before LF
};

// Puts folded records in an order that depends only on their content: functions by line and name, and
// branches by line, block and label, in which runs of digits count as numbers.
void sort_for_output(Section& section);

// Takes out what lcov 1.x does not know: end lines, the prefixes of branches, VER and MC/DC.
void reduce_to_version_1(Section& section);
// It knows no labels either. This numbers the branches, which must be sorted, of each block that has one.
void number_labels(std::vector<Branch>& branches);

// About how many bytes the records take as text.
size_t likely_size(const Section& section);

// The section must be sorted, and have no more than one fingerprint for a site. Counts are cut to max_count.
void write_section(std::string_view path, std::string_view test_name, const Section& section, Style style,
                   std::string& out);

}  // namespace profuse::lcov
